//===- main.cpp - Sweeps the math table against MPFR ----------------------===//
//
// math-sweep tables | symbols        prints the manual's tables, or libdevice's
// names math-sweep program cuda|cpu        prints a program that calls every
// function math-sweep arguments cuda|cpu LEVEL    prints what that program
// reads math-sweep check cuda|cpu LEVEL        reads what it printed
//
// LEVEL is `double`, or the value of --math under which doubles were narrowed.
//
//===----------------------------------------------------------------------===//

#include "Cases.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

#include <cfloat>
#include <cmath>
#include <cstring>

using namespace llvm;
using namespace gpurw;

/// For the functions that NVIDIA gives no bound for: `powi` makes a rounding
/// error for each factor, and no case has more than twenty.
static constexpr double ulpsWithoutBound = 20;
/// What docs/arrays.md promises of the inline functions.
static constexpr double cpuUlps = 4;

static void printProgram(bool forCpu) {
  outs() << (forCpu ? "#include <gpu-rewrite/array.h>\n" : "")
         << "#include <cmath>\n#include <cstdio>\n#include <vector>\n"
         << "struct Arguments { double reals[4], integer; };\nconstexpr int "
            "count = "
         << argumentCount << ";\n";
  std::string calls;
  for (auto [index, each] : enumerate(listCases(forCpu))) {
    outs() << (forCpu ? "" : "__device__ ") << "static double compute" << index
           << "(const Arguments &x) {\n  ";
    if (each.intrinsic)
      outs() << format("// gpu-rewrite: range(a, %a, %a) range(b, %a, %a)\n  ",
                       each.ranges[0].lo, each.ranges[0].hi, each.ranges[1].lo,
                       each.ranges[1].hi);
    outs() << "const double a = x.reals[0]; const double b = x.reals[1]; "
              "const double c = x.reals[2]; const double d = x.reals[3];\n"
           << "  double s = 0;\n  double t = 0;\n  int k = 0, n = x.integer;\n "
              " return "
           << each.code << ";\n}\n";
    if (!forCpu)
      outs() << formatv(
          "__global__ void case{0}(const Arguments *in, double *out) {{\n"
          "  out[threadIdx.x] = compute{0}(in[threadIdx.x]);\n}\n",
          index);
    calls += formatv(
        forCpu ? "  sweep([](Arguments x) {{ return compute{0}(x); });\n"
               : "  sweep(case{0});\n",
        index);
  }
  outs() << "template <class F> void sweep(F f) {\n  std::vector<Arguments> "
            "given(count);\n"
            "  if (fread(given.data(), sizeof(Arguments), count, stdin) != "
            "count) exit(1);\n"
         << (forCpu
                 ? "  auto results = gpurw::map(f, "
                   "gpurw::array<Arguments>(given)).to_vector();\n"
                   "  double *out = results.data();\n"
                 : "  Arguments *in;\n  double *out;\n  cudaMalloc(&in, count "
                   "* sizeof *in);\n"
                   "  cudaMallocManaged(&out, count * sizeof *out);\n"
                   "  cudaMemcpy(in, given.data(), count * sizeof *in, "
                   "cudaMemcpyDefault);\n"
                   "  f<<<1, count>>>(in, out);\n  cudaDeviceSynchronize();\n")
         << "  fwrite(out, sizeof *out, count, stdout);\n}\nint main() {\n"
         << calls << "}\n";
}

static bool endsInFloat(const MathCase &each, StringRef level) {
  return level != "double" &&
         !(each.function &&
           is_contained({MathFamily::Pointer, MathFamily::Representation},
                        each.function->family));
}

/// The error that the documents allow, in the units of `want`.
static double getTolerance(const MathCase &each, double x, double want,
                           StringRef level, bool forCpu) {
  bool inFloat = endsInFloat(each, level);
  int exponent =
      want == 0
          ? INT_MIN
          : std::ilogb(std::min(std::abs(want), inFloat ? FLT_MAX : DBL_MAX));
  double ulp = inFloat ? std::ldexp(1, std::max(exponent, -126) - 23)
                       : std::ldexp(1, std::max(exponent, -1022) - 52);
  bool isFast = !forCpu && level.starts_with("fast");
  const MathIntrinsic *intrinsic =
      each.function ? each.function->getIntrinsic() : each.intrinsic;
  if (isFast && intrinsic &&
      (each.intrinsic || level == "fastest" ||
       intrinsic->domain[0] == Interval{})) {
    const IntrinsicError &error = intrinsic->error;
    double more =
        error.ulpsPerUnit == 0
            ? 0
            : std::floor(std::min(error.ulpsPerUnit * std::abs(x), 1e3));
    return std::max(
        {(error.ulps + more) * ulp, error.absolute,
         error.relative == 0
             ? 0
             : (error.relative * std::min<double>(std::abs(want), FLT_MAX)) +
                   (ulp / 2)});
  }
  if (!each.function)
    return ulp * (each.name == "reciprocal-root"
                      ? 2
                      : isFast && each.name == "reciprocal");
  const Accuracy &accuracy = each.function->accuracy;
  double ulps = inFloat ? accuracy.floatUlps : accuracy.doubleUlps;
  if (std::isinf(ulps))
    ulps = ulpsWithoutBound;
  return std::max((forCpu && ulps > 0 ? std::max(ulps, cpuUlps) : ulps) * ulp,
                  inFloat ? accuracy.floatAbsolute : accuracy.doubleAbsolute);
}

/// Under `fastest`, results are promised only where an intrinsic is right, and
/// away from the subnormals that it flushes.
static bool isPromised(const MathCase &each, const Arguments &arguments,
                       double want, StringRef level) {
  // NaN lies in no range, and only `pow` can make a number of it.
  if (each.intrinsic && each.name == "pow" &&
      (std::isnan(arguments.reals[0]) || std::isnan(arguments.reals[1])))
    return false;
  // `powi` divides by a product that may overflow first.
  if (each.name == "powi" &&
      std::abs(want) < (level == "double" ? DBL_MIN : FLT_MIN))
    return false;
  if (level != "fastest")
    return true;
  auto isTiny = [](double value) {
    return value != 0 && std::abs(value) < 2 * FLT_MIN;
  };
  return (each.intrinsic || each.name == "tanh") && !isTiny(want) &&
         none_of(arguments.reals, isTiny);
}

static unsigned check(const MathCase &each, ArrayRef<double> results,
                      StringRef level, bool forCpu) {
  bool inFloat = endsInFloat(each, level);
  unsigned failures = 0;
  for (auto [arguments, got] :
       zip(chooseArguments(each, level != "double"), results)) {
    auto [a, b, c, d] = arguments.reals;
    std::optional<double> want = computeReference(each, arguments, inFloat);
    if (!want || !isPromised(each, arguments, *want, level))
      continue;
    // The step from the largest number to infinity counts as one ulp.
    auto bound = [&](double value) -> long double {
      return std::isinf(value) ? std::copysign(inFloat ? 0x1p128L : 0x1p1024L,
                                               static_cast<long double>(value))
                               : value;
    };
    bool isRight = std::isnan(*want)
                       ? std::isnan(got)
                       : std::abs(bound(got) - bound(*want)) <=
                             getTolerance(each, a, *want, level, forCpu);
    if (a == 0 && *want == 0 && got == 0 && each.function &&
        each.function->parameters == "f" && each.function->result == 'f')
      isRight = std::signbit(got) == std::signbit(*want);
    bool isNarrowed =
        !inFloat || std::isnan(got) || static_cast<float>(got) == got;
    if ((!isRight || !isNarrowed) && ++failures <= 3)
      outs() << format(
          "%s%s(%.17g, %.17g, %g; n = %g) gives %.17g, not %.17g\n",
          each.name.c_str(), each.intrinsic ? " in a range" : "", a, b, c,
          arguments.integer, got, *want);
  }
  return failures;
}

static int checkAll(bool forCpu, StringRef level) {
  std::vector<MathCase> cases = listCases(forCpu);
  std::vector<double> results(cases.size() * argumentCount);
  auto input = MemoryBuffer::getSTDIN();
  if (!input || (*input)->getBufferSize() != results.size() * sizeof(double)) {
    outs() << "the program did not print all results\n";
    return 1;
  }
  std::memcpy(results.data(), (*input)->getBufferStart(),
              (*input)->getBufferSize());
  unsigned failures = 0;
  for (auto [index, each] : enumerate(cases))
    failures += check(
        each, ArrayRef(results).slice(index * argumentCount, argumentCount),
        level, forCpu);
  outs() << cases.size() << " cases, " << failures << " wrong results\n";
  return failures != 0;
}

int main(int count, char **words) {
  auto word = [&](int index) {
    return StringRef(index < count ? words[index] : "");
  };
  bool forCpu = word(2) == "cpu";
  if (word(1) == "check")
    return checkAll(forCpu, word(3));
  if (word(1) == "tables") {
    outs() << formatTables();
  } else if (word(1) == "symbols") {
    for (const MathFunction &function : getMathFunctions())
      outs() << function.getLibdeviceName(false) << "\n"
             << function.getLibdeviceName(true) << "\n";
    for (const MathIntrinsic &intrinsic : getMathIntrinsics())
      outs() << intrinsic.getCalleeName() << "\n";
  } else if (word(1) == "program") {
    printProgram(forCpu);
  } else if (word(1) == "arguments") {
    for (const MathCase &each : listCases(forCpu))
      for (const Arguments &arguments :
           chooseArguments(each, word(3) != "double"))
        outs().write(reinterpret_cast<const char *>(&arguments),
                     sizeof(arguments));
  } else {
    return 2;
  }
  return 0;
}
