//===- PlanTest.cpp - Reading a plan by place and by site -----------------===//

#include "gpu-rewrite/Plan/Report.h"

#include <gtest/gtest.h>

using namespace gpurw;

static Decision decide(Place place, Outcome outcome, IntegerFit fit = {}) {
  Decision decision;
  decision.place = place;
  decision.aspect = fit.any() ? Aspect::Integer : Aspect::Float;
  decision.outcome = outcome;
  decision.fit = fit;
  decision.isOperation = true;
  return decision;
}

TEST(Plan, ASiteIsNarrowedOnlyIfAllItsCopiesAre) {
  Plan plan;
  plan.add(decide({1, 0}, Outcome::Narrowed));
  plan.add(decide({2, 0}, Outcome::Narrowed));
  plan.add(decide({2, 1}, Outcome::Kept));
  EXPECT_TRUE(plan.findNarrowedSite(1, Aspect::Float));
  EXPECT_FALSE(plan.findNarrowedSite(1, Aspect::Integer));
  EXPECT_FALSE(plan.findNarrowedSite(2, Aspect::Float));
  EXPECT_TRUE(plan.findNarrowed({2, 0}, Aspect::Float));
}

TEST(Plan, ASiteGetsTheIntegerTypeThatSuitsAllItsCopies) {
  Plan plan;
  plan.add(decide({1, 0}, Outcome::Narrowed, {true, true}));
  plan.add(decide({1, 1}, Outcome::Narrowed, {false, true}));
  IntegerFit fit = plan.findNarrowedSite(1, Aspect::Integer)->fit;
  EXPECT_FALSE(fit.asSigned);
  EXPECT_TRUE(fit.asUnsigned);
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
