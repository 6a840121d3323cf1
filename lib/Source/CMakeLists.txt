gpurw_add_library(gpurwSource
  SOURCES
    Calls.cpp
    Conversions.cpp
    DroppedText.cpp
    Editability.cpp
    Edits.cpp
    Expressions.cpp
    FloatNames.cpp
    Inventory.cpp
    MainFile.cpp
    NewTypes.cpp
    Operators.cpp
    PromotionFixes.cpp
    Promotions.cpp
    Rewriter.cpp
    SharedFunctions.cpp
    Sites.cpp
    Statements.cpp
    Steering.cpp
    SteeringComments.cpp
    TextUses.cpp
  HEADERS Clang
  LINKS gpurwNumerics gpurwPlan clang-cpp)
