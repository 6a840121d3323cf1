// RUN: %on-all-devices %s %t -- -I%project/bench -DONLY_SHORT_FUNCTIONS
#include "compare.h"
#include "boost_math.h"

int main() {
  compareShortFunctions();
  return failures;
}
