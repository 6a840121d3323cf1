//===- Program.h - What a program does with memory --------------*- C++ -*-===//
//
// Plain records that outlive the syntax trees. The surveys of all files add to
// one program, in which a name or a piece of text has the same shape
// everywhere.
//
//===----------------------------------------------------------------------===//

#ifndef GPU_REWRITE_STORAGE_PROGRAM_H
#define GPU_REWRITE_STORAGE_PROGRAM_H

#include "gpu-rewrite/Plan/Buffers.h"
#include "gpu-rewrite/Source/Edits.h"
#include "gpu-rewrite/Storage/Shapes.h"
#include <deque>
#include <map>
namespace gpurw::storage {
/// Zero is the host's code outside any function.
using FunctionId = uint32_t;
/// Zero is a number that has nothing to do with the size of a type.
using CountId = uint32_t;

/// Bytes that may be edited.
struct Text {
  /// Empty if there are none.
  std::string path;
  Span span;
  /// In the body of a macro: keys for the macro, and for this use of it.
  std::string macro{};
  std::string expansion{};
  /// Whether it is an argument that a macro uses more than once.
  bool isRepeated = false;
  /// Whether a cast in front of it or an operator behind it needs parentheses.
  bool isCompound = false;

  explicit operator bool() const { return !path.empty(); }
  std::string getKey() const {
    return path + ":" + std::to_string(span.begin) + "-" +
           std::to_string(span.end);
  }
};

/// A place that spells a wide type.
struct Spot {
  Shape shape = 0;
  Text text;
  std::string replacement;
  /// The key of the typedef or the macro that it names, if any.
  std::string alias;
  /// Whether only `sizeof` measures it, so that it declares nothing.
  bool isMeasured = false;
  /// For a declarator that shares the spot: the comma ahead of it, and the text
  /// that would begin a declaration of its own, in front of the spot, of it and
  /// behind it.
  std::optional<unsigned> comma;
  std::string before;
  std::string spelling;
  std::string after;
};

/// A typedef or a macro for a wide type.
struct Alias {
  std::string name;
  /// The key of the spot in its definition. Empty if that must stay.
  std::string definition;
  /// The keys of the spots that use it. One that is not among the spots stays
  /// as it is.
  std::set<std::string> uses;
  /// For a typedef of more than a number: a narrow copy, and where it goes.
  std::string copy;
  Text copyPlace;
  std::optional<PrecisionSwitch> choice;
};

/// A reason for some numbers to stay wide.
struct Keep {
  Shape shape = 0;
  Depth depth = Depth::Everything;
  Rule rule = Rule::Escape;
  std::string reason;
  SourcePosition position;
  bool isOnlyForIntegers = false;
  /// Whether it is about values, and so gives way to `narrow` and `--force`.
  bool isJudgement = false;
};

struct Function {
  std::string name;
  SourcePosition position;
  /// A function that a GPU or the array library starts from.
  bool isKernel = false;
  bool isOnlyOnDevice = false;
  /// Whether it is marked for the device as well as the host.
  bool isOnBothSides = false;
  bool isDefined = false;
  bool isLaunched = false;
  /// Whether a library calls it in a kernel of its own. The host may call it
  /// too.
  bool isFunctor = false;
  /// Whether `--kernel` or `--exclude` leaves it alone.
  bool isPassedOver = false;
  bool isTemplate = false;
  /// With the result.
  std::vector<Shape> signature;
  std::set<FunctionId> callees;
  /// What calls or launches it, and whether any of that is in a loop or out of
  /// sight.
  std::set<FunctionId> callers;
  bool isRepeated = false;
  /// Stands for the dynamic shared memory that it names or is launched with.
  Shape sharedMemory = 0;
  std::optional<SourcePosition> firstCall;
};

/// A function, a variable or a record that another file could name.
struct Export {
  std::string name;
  /// For the host's linker.
  std::set<std::string> symbols;
  SourcePosition position;
  std::set<Shape> shapes;
  /// The real paths of the headers that declare it.
  std::set<std::string> headers;
  bool isDefined = false;
  bool isUsed = false;
  /// Whether each file that uses it has a definition of its own.
  bool isInline = false;
  bool isKernel = false;
  bool isOnDevice = false;
};

/// Something for the report to list.
struct Declaration {
  enum class Kind : uint8_t {
    /// Device memory that is allocated or declared.
    Device,
    /// What a kernel's parameter leads to.
    Argument,
    /// A kernel's parameter itself.
    Parameter,
    Host,
    Field,
  };

  Kind kind = Kind::Device;
  Shape shape = 0;
  std::string name;
  SourcePosition position;
  /// The numbers in an element, as in `double2`.
  unsigned lanes = 1;
  FunctionId function = 0;
  /// A library's type of doubles in its elements, such as
  /// `std::complex<double>`, and then their size.
  std::string foreignType{};
  uint64_t bytes = 0;
};

struct Access {
  Shape shape = 0;
  FunctionId function = 0;
  SourcePosition position;
  enum class Kind : uint8_t {
    Write,
    /// A read whose value is only passed to a kernel.
    Pass,
    /// The same for one that is printed or saved.
    Look,
    Read,
    /// Arithmetic in a template's parameter, which no cast could hold wide.
    TemplateArithmetic,
  } kind = Kind::Read;
  /// For a read: where the value is stored unchanged, if it is.
  Shape destination = 0;
  /// Whether a loop may bring it back to the same element.
  bool isRepeated = false;
};

/// Says which memory a value in the kernels' IR stands for.
struct Anchor {
  HeldValue::Kind kind = HeldValue::Kind::Access;
  SourcePosition position;
  Shape shape = 0;
};

/// An edit that an expression needs once `shape` is narrowed.
struct Repair {
  enum class Kind : uint8_t {
    /// A cast back, so that the arithmetic around a load is what it was.
    Widen,
    /// A cast where C++ forbids an implicit one, or would deduce another type.
    Narrow,
    /// A test that an integer fits.
    Check,
    /// The same for a compound assignment or an increment.
    CheckUpdate,
    /// A helper that converts, in place of the function named `spelling`.
    Helper,
    /// Other text, such as a format.
    Replace,
  };

  Kind kind = Kind::Widen;
  Shape shape = 0;
  Text text;
  SourcePosition position;
  FunctionId function = 0;
  /// The wide type, or for `Replace` the new text.
  std::string spelling{};
  /// It is only needed if the first is narrowed too, and the second is not.
  Shape onlyWith = 0;
  Shape notWith = 0;
};

/// A transfer between the host and the device, which can convert.
struct Transfer {
  enum class Kind : uint8_t {
    /// The library converts floats by itself.
    Native,
    /// `text` names a function of CUDA, for which there is a helper.
    Call,
    /// `text` is a `std::vector` on its way to the device, or from it.
    Upload,
    Download,
  };

  Kind kind = Kind::Native;
  Shape to = 0;
  Shape from = 0;
  SourcePosition position;
  Text text{};
  /// For `Download`, the type of the vector's elements instead.
  std::string function{};
  /// Whether the code says that `to` is on the device.
  bool isUpload = false;
};

/// A library's kernel writes `to` from `from`.
struct Map {
  Shape to = 0;
  Shape from = 0;
  SourcePosition position;
  FunctionId function = 0;
  bool isInLoop = false;
};

/// An integer expression, as far as it may be a number of bytes.
struct Count {
  enum class Kind : uint8_t {
    Plain,
    Zero,
    /// A multiple of the size of `shape`.
    Size,
    /// A literal that may stand for a size.
    Literal,
    /// Whatever is stored in `shape`.
    Stored,
    Product,
    Sum,
    Quotient,
    Either,
  };

  Kind kind = Kind::Plain;
  Shape shape = 0;
  CountId left = 0;
  CountId right = 0;
  unsigned value = 0;
  Text text{};
};

struct CountUse {
  enum class Kind : uint8_t {
    /// The length of some of `memory`.
    Length,
    /// A distance in it.
    Offset,
    /// A length in a file, which stays what it was.
    FileLength,
    /// It is only shown, so it may follow its type.
    Shown,
    /// It is tested for being larger or smaller than `other`.
    Compared,
    /// It is divided by `other`, which is a size too.
    Ratio,
    Other,
  };

  Kind kind = Kind::Other;
  CountId count = 0;
  SourcePosition position;
  Shape memory = 0;
  Text text{};
  /// For a transfer: the memory at its other end.
  Shape otherMemory = 0;
  CountId other = 0;
};

/// A kind of value that needs 64 bits wherever it is copied to.
struct Taint {
  Shape shape = 0;
  Rule rule = Rule::Magnitude;
  std::string reason;
  SourcePosition position;
  /// If set, it only counts where the host runs this.
  std::optional<FunctionId> function{};
  /// Whether it concerns where the values come from, and not where they go.
  bool goesBack = false;
};

/// Text that a parse did not see, because of an `#if`.
struct SkippedText {
  std::string text;
  SourcePosition position;
  /// How many parses of its file skipped it.
  unsigned count = 0;
};

/// A variable that inactive text could name.
struct Name {
  std::string name;
  Shape shape = 0;
  /// For a local variable: its function.
  Text scope;
};

struct Program {
  Shapes shapes;
  /// By keys that are the same in every file.
  std::map<std::string, Spot> spots;
  std::map<std::string, Alias> aliases;
  std::map<std::string, Export> exports;
  std::map<std::string, FunctionId> functionOfKey;
  /// The keys of each macro's expansions.
  std::map<std::string, std::set<std::string>> expansions;
  /// By real path and offset.
  std::map<std::pair<std::string, unsigned>, SkippedText> skipped;
  std::map<std::string, unsigned> parsesOfFile;

  std::deque<Function> functions{Function()};
  std::vector<Declaration> declarations;
  std::vector<Name> names;
  /// Where variables and fields are named.
  std::vector<std::pair<SourcePosition, Shape>> mentions;
  std::vector<Keep> keeps;
  /// What a `narrow` comment covers.
  std::vector<Shape> released;
  std::vector<Access> accesses;
  std::vector<Anchor> anchors;
  std::vector<Repair> repairs;
  std::vector<Transfer> transfers;
  std::vector<Taint> taints;
  /// From where to where values are copied.
  std::vector<std::pair<Shape, Shape>> flows;
  std::vector<Map> maps;
  /// A functor's parameter, and the elements that a library passes to it.
  std::vector<std::pair<Shape, Shape>> standIns;
  /// A record, and a scalar field of it whose address is taken.
  std::vector<std::pair<Shape, Shape>> addressedFields;
  /// What a pointer with arithmetic on it points to.
  std::vector<Anchor> indexed;
  /// A record, and a literal alignment with its half.
  std::vector<Repair> alignments;
  /// The calls that wait for the device.
  std::vector<Text> waits;

  std::vector<Count> counts{Count()};
  std::vector<std::pair<Shape, CountId>> storedCounts;
  std::vector<CountUse> countUses;

  bool hasMain = false;
  /// Whether streams are captured into graphs, which a copy that converts
  /// cannot be part of.
  bool capturesGraphs = false;
};

} // namespace gpurw::storage

#endif // GPU_REWRITE_STORAGE_PROGRAM_H
