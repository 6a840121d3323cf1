//===- EditsTest.cpp - Nested edits and diffs -----------------------------===//

#include "gpu-rewrite/Source/Edits.h"

#include <gtest/gtest.h>

using namespace gpurw;

TEST(Edits, LaterWrappersGoFurtherOut) {
  EditList edits;
  edits.replace({0, 1}, "x");
  edits.wrap({0, 1}, "f(", ")");
  edits.wrap({2, 3}, "[", "]");
  edits.wrap({0, 3}, "g(", ")");
  EXPECT_EQ(applyEdits("a+b;", edits.getSorted()), "g(f(x)+[b]);");
}

TEST(Edits, AWrapperClosesBeforeItsNeighbourOpens) {
  EditList edits;
  edits.wrap({1, 2}, "[", "]");
  edits.wrap({0, 1}, "(", ")");
  EXPECT_EQ(applyEdits("ab", edits.getSorted()), "(a)[b]");
}

TEST(Edits, LinesAreTracedThroughCopiesAndNewText) {
  std::vector<Edit> edits{{{0, 1}, "A"}, {{4, 4}, "new\n"}, {{4, 4}, "b\n", 2}};
  EXPECT_EQ(applyEdits("a\nb\nc;", edits), "A\nb\nnew\nb\nc;");
  EXPECT_EQ(traceLines("a\nb\nc;", edits),
            (std::vector<unsigned>{0, 0, 2, 0, 2, 3}));
}

TEST(Edits, TokensDoNotRunTogether) {
  EXPECT_EQ(applyEdits("x-(T)-y", {{{2, 5}, ""}}), "x- -y");
  EXPECT_EQ(applyEdits("x/(T)*p", {{{2, 5}, ""}}), "x/ *p");
  EXPECT_EQ(applyEdits("return(T)x", {{{6, 9}, ""}}), "return x");
}

// The expected texts are what GNU diff -u prints.
TEST(Diff, DistantChangesGetHunksOfTheirOwn) {
  std::vector<Edit> edits{{{1, 1}, "\nnew"}, {{18, 19}, "J"}};
  EXPECT_EQ(formatDiff("f", "a\nb\nc\nd\ne\nf\ng\nh\ni\nj\n", edits),
            "--- a/f\n+++ b/f\n@@ -1,4 +1,5 @@\n a\n+new\n b\n c\n d\n"
            "@@ -7,4 +8,4 @@\n g\n h\n i\n-j\n+J\n");
}

TEST(Diff, SaysWhenTheLastLineHasNoEnd) {
  EXPECT_EQ(formatDiff("f", "a\nb", {{{2, 3}, "B"}}),
            "--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end "
            "of file\n"
            "+B\n\\ No newline at end of file\n");
}

TEST(Diff, IsEmptyWithoutEdits) { EXPECT_EQ(formatDiff("f", "a\n", {}), ""); }
