//===- PlanTest.cpp - Reading and counting a plan -------------------------===//

#include "gpu-rewrite/Plan/Report.h"

#include <gtest/gtest.h>

using namespace gpurw;

static Decision decide(Place place, Outcome outcome) {
  Decision decision;
  decision.place = place;

  decision.outcome = outcome;

  decision.isOperation = true;
  return decision;
}

TEST(Plan, EachCopyOfASiteHasADecisionOfItsOwn) {
  Plan plan;
  plan.add(decide({2, 0}, Outcome::Narrowed));
  plan.add(decide({2, 1}, Outcome::Kept));
  EXPECT_TRUE(plan.findNarrowed({2, 0}, Aspect::Float));
  EXPECT_FALSE(plan.findNarrowed({2, 0}, Aspect::Integer));
  EXPECT_FALSE(plan.findNarrowed({2, 1}, Aspect::Float));
}

TEST(Tally, CountsTheCopiesOfASiteOnce) {
  Plan plan;
  for (Place place :
       {Place{1, 0}, Place{1, 1}, Place{noSite, 0}, Place{noSite, 1}})
    plan.add(decide(place, Outcome::Narrowed));
  Tally tally;
  tally.add(plan);
  EXPECT_EQ(tally.floatsNarrowed, 3U);
}
