//===- Survey.h - A parsed file as plain records ----------------*- C++ -*-===//
//
// One text has many uses: the instantiations of a template, and the files that
// include a header. A survey holds what the uses in one file need for agreeing
// with all the others, and outlives the syntax tree.
//
// A key names a place in the text in the same way in every file.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_SOURCE_SURVEY_H
#define GPU_REWRITE_SOURCE_SURVEY_H

#include "gpu-rewrite/Plan/Site.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <optional>
#include <set>
#include <vector>

namespace gpurw {

/// How far edits follow the text into macros.
enum class MacroReach : uint8_t {
  Everywhere,
  /// An argument stays as it is, and a cast of it goes into the macro's body.
  Bodies,
  None,
};

struct SiteRecord {
  enum class Kind : uint8_t { Operation, LibraryCall, Variable, Signature };
  enum class Type : uint8_t { Double, Float, Signed, Unsigned };

  SiteId id = noSite;
  Kind kind = Kind::Operation;
  Type type = Type::Double;
  std::string key;
  /// Why it cannot be edited, and why it cannot take an intrinsic. Empty if it
  /// can.
  std::string obstacle;
  std::string mathObstacle;
  bool isInMacro = false;
  /// In a constructor's initialisers.
  bool isBeforeBody = false;
  /// Its type depends on a template's arguments, or on the build.
  bool isDependent = false;
  /// For a variable or a result: how its type is written.
  std::string typeName;
  /// A parameter through which the function shares its callers' variables.
  bool isAlias = false;
  /// A `double2` or one of its kin.
  bool isVector = false;
  bool hasFloatOverload = true;
  bool isRootDivision = false;
  bool isPairable = false;
  bool hasLiteralExponent = false;
  /// The variable on the left of `+=` and its kin, if that is 64 bits wide.
  /// `noSite` for any other such target.
  std::optional<SiteId> updated;
  /// Whether `x += y` can be written as `x = x + y`.
  bool canSpellOut = false;
  /// The functions that reach a variable through a reference. The plan sees
  /// those accesses only where the function is inlined.
  std::vector<unsigned> accessors;

  bool isInteger() const { return type >= Type::Signed; }
  bool isVariable() const { return kind >= Kind::Variable; }
};

/// A mention of one function by another.
struct CallRecord {
  unsigned callee = 0;
  /// As a call path has it.
  SourcePosition position;
  /// A call whose name and arguments can be edited.
  bool isEditable = false;
  /// Only the compiler evaluates it, if anything does.
  bool isConstant = false;
  bool isInMacro = false;
  bool isBeforeBody = false;
  /// A twin would be in scope if it followed each declaration, or only those in
  /// the file of the definition.
  bool seesTwin = false;
  bool seesLocalTwin = false;
  /// For each argument that a reference or a pointer takes: the variable that
  /// it stands for, or `noSite`.
  std::map<unsigned, SiteId> aliases;
};

enum class Binding : uint8_t { Float, Double, Other };

/// A name by which code takes its precision from elsewhere.
struct Precision {
  std::string name;
  Binding binding = Binding::Other;
  /// Whether the text would do with `float` for this parameter of its template.
  bool canRebind = false;
};

/// One function, or one instantiation of it.
struct FunctionRecord {
  /// The key of the definition. Empty if this file has none.
  std::string key;
  std::string file;
  /// What other text would mention it by. Empty for a free operator.
  std::string name;
  std::string symbol;
  /// The files that declare it.
  std::set<std::string> homes;
  std::string obstacle;
  /// For a lambda: the function that it is written in.
  std::optional<unsigned> owner;

  bool isPattern = false;
  bool isInstance = false;
  bool isMethod = false;
  bool isExternal = false;
  bool isConstexpr = false;
  bool isCuda = false;
  bool runsOnHost = false;
  bool isLambda = false;
  /// A lambda that is written directly as an argument.
  bool isArgument = false;
  bool isGenericLambda = false;
  /// It is declared in a file that may not be edited.
  bool isDeclaredElsewhere = false;
  /// An inactive branch defines it in another way.
  bool hasOtherDefinition = false;
  bool canHaveTwin = false;
  bool canBranch = false;
  bool canChangeSignature = false;
  /// The same for a twin, which has no overloads.
  bool canChangeTwinSignature = false;

  /// Why a kernel can have no guard, and none inside it.
  std::string guardObstacle;
  std::string innerGuardObstacle;
  bool canEditLaunches = false;
  bool isLaunchedOnStream = false;

  std::vector<Precision> precisions;
  SiteId result = noSite;
  std::vector<SiteId> parameters;
  std::vector<SiteRecord> sites;
  std::vector<CallRecord> calls;
  /// Sites that change together or not at all. `noSite` cannot change.
  std::vector<std::pair<SiteId, SiteId>> links;
};

struct Survey {
  std::string file;
  bool isCuda = false;
  /// The first stands for what lies outside all functions.
  std::vector<FunctionRecord> functions;
  /// The user's files that were read.
  std::set<std::string> files;
  std::set<std::string> skippedWords;
  /// The words in the body of each macro.
  std::map<std::string, std::set<std::string>> macroWords;
  /// By the key of a macro or a constant: the keys of its uses.
  std::map<std::string, std::set<std::string>> uses;
  /// The names that a new one might collide with.
  std::set<std::string> takenNames;
};

/// Whether `name` is one that the rewriter might make up.
bool mayBeMadeUp(llvm::StringRef name);

} // namespace gpurw

#endif // GPU_REWRITE_SOURCE_SURVEY_H
