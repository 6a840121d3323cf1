//===- Bodies.cpp - The IR that an object carries -------------------------===//
//
// The section is a list of records, since a linker joins those of its inputs.
// A record is a mark, the lengths of its two parts as 64-bit numbers, a JSON
// object, and compressed bitcode.
//
//===----------------------------------------------------------------------===//

#include "Bodies.h"
#include "gpu-rewrite/Plan/Error.h"
#include "gpu-rewrite/Plan/InputLimits.h"
#include "gpu-rewrite/Plan/Json.h"
#include "gpu-rewrite/Target/Callers.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/ObjCopy/ConfigManager.h"
#include "llvm/ObjCopy/ObjCopy.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace gpurw {

static constexpr StringLiteral cargoSection = ".gpurw.bodies";
static constexpr StringLiteral cargoMark = "GPURW-IR";
static constexpr int64_t cargoVersion = 1;
static constexpr uint64_t largestBitcode = uint64_t(1) << 31;

std::optional<Bodies> Bodies::take(const Module &module, SourceFacts facts,
                                   std::string arch) {
  SmallVector<StringRef> runtime;
  for (const Function &function : module)
    if (function.isDeclaration() &&
        function.getName().ltrim('_').starts_with("cuda"))
      runtime.push_back(function.getName());
  SetVector<Function *> launching =
      findCallers(const_cast<Module &>(module), runtime);

  Bodies bodies{std::move(arch), {}, std::move(facts), ""};
  for (const GlobalValue &global : module.global_values()) {
    auto *function = dyn_cast_if_present<Function>(global.getAliaseeObject());
    bool isExported = global.hasExternalLinkage() || global.hasWeakODRLinkage();
    if (isExported && !global.isDeclaration() && global.getName() != "main" &&
        (function ? function->getCallingConv() != CallingConv::PTX_Kernel &&
                        !launching.contains(const_cast<Function *>(function))
                  : bodies.arch.empty() && runtime.empty()))
      bodies.symbols.insert(global.getName().str());
  }
  if (bodies.symbols.empty())
    return std::nullopt;
  raw_string_ostream os(bodies.bitcode);
  WriteBitcodeToFile(module, os);
  return bodies;
}

Expected<std::unique_ptr<Module>> Bodies::load(LLVMContext &context,
                                               SiteId &base) {
  Expected<std::unique_ptr<Module>> module =
      parseBitcodeFile({bitcode, "bodies"}, context);
  if (!module)
    return module;
  if (any_of((*module)->debug_compile_units(), [](const DICompileUnit *unit) {
        return unit->getEmissionKind() == DICompileUnit::FullDebug;
      }))
    stripNonLineTableDebugInfo(**module);
  SiteId first = base;
  auto move = [&](SiteId site) {
    base = std::max(base, first + site);
    return site == noSite ? noSite : first + site;
  };
  for (Function &function : **module)
    for (Instruction &instruction : instructions(function))
      if (const DILocation *at = instruction.getDebugLoc();
          at && at->getDiscriminator() != noSite)
        instruction.setDebugLoc(
            at->cloneWithDiscriminator(move(at->getDiscriminator())));
  for (Directive &directive : facts.directives)
    directive.site = move(directive.site);
  for (auto &[site, range] : std::exchange(facts.ranges, {}))
    facts.ranges[move(site)] = range;
  for (SiteId site : std::exchange(facts.promoted, {}))
    facts.promoted.insert(move(site));
  return module;
}

template <class Texts> static json::Array encodeTexts(const Texts &texts) {
  return json::Array(map_range(texts, encodeText));
}

static json::Array encodeLines(const LineRange &lines, json::Value more) {
  return json::Array{encodeText(lines.file), lines.first, lines.last,
                     std::move(more)};
}

/// What is limited to kernels means nothing in another file.
static json::Object encode(const Bodies &bodies) {
  const SourceFacts &facts = bodies.facts;
  json::Array directives;
  json::Array ranges;
  json::Array attachments;
  for (const Directive &each : facts.directives)
    if (each.kernels.empty())
      directives.push_back(encodeLines(
          each.lines, json::Array{each.action == Action::Keep, each.site}));
  for (const auto &[site, range] : facts.ranges)
    if (range.kernels.empty())
      ranges.push_back(
          {site, bit_cast<int64_t>(range.lo), bit_cast<int64_t>(range.hi)});
  for (const Attachment &each : facts.attachments)
    if (each.kernels.empty() && facts.contexts.contains(each.context))
      attachments.push_back(encodeLines(
          each.lines,
          json::Array{encodeText(each.context),
                      facts.contexts.at(each.context).policy.toLine()}));
  json::Array functions;
  json::Array tuned;
  for (const auto &[lines, name] : facts.functions)
    functions.push_back(encodeLines(lines, encodeText(name)));
  // Zero is no choice.
  for (const auto &[at, choice] : facts.tunedLines)
    tuned.push_back(encodeLines(
        {at.file, at.line, at.line},
        json::Array{choice.action ? static_cast<int>(*choice.action) + 1 : 0,
                    choice.math ? static_cast<int>(*choice.math) + 1 : 0}));
  return json::Object{{"arch", bodies.arch},
                      {"size", bodies.bitcode.size()},
                      {"symbols", encodeTexts(bodies.symbols)},
                      {"files", encodeTexts(facts.userFiles)},
                      {"promoted", json::Array(facts.promoted)},
                      {"directives", std::move(directives)},
                      {"functions", std::move(functions)},
                      {"tuned", std::move(tuned)},
                      {"ranges", std::move(ranges)},
                      {"contexts", std::move(attachments)}};
}

static Bodies decode(Field record) {
  Bodies bodies;
  SourceFacts &facts = bodies.facts;
  bodies.arch = record["arch"].getWord();
  for (Field each : record["symbols"].getItems())
    bodies.symbols.insert(each.getText());
  for (Field each : record["files"].getItems())
    facts.userFiles.insert(each.getText());
  for (Field each : record["promoted"].getItems())
    facts.promoted.insert(each.getNumber());
  for (Field each : record["directives"].getItems()) {
    const json::Value *keeps = each.at(3).at(0).value;
    facts.directives.push_back(
        {keeps && *keeps == false ? Action::Narrow : Action::Keep,
         each.getLines(),
         static_cast<SiteId>(each.at(3).at(1).getNumber()),
         {}});
  }
  for (Field each : record["functions"].getItems())
    facts.functions.emplace_back(each.getLines(), each.at(3).getText());
  for (Field each : record["tuned"].getItems()) {
    LineChoice &choice =
        facts.tunedLines[{each.getLines().file, each.getLines().first}];
    if (int64_t action = each.at(3).at(0).getNumber())
      choice.action = static_cast<Action>(action - 1);
    if (int64_t math = each.at(3).at(1).getNumber())
      choice.math = static_cast<MathPolicy>(math - 1);
  }
  for (Field each : record["ranges"].getItems())
    facts.ranges[each.at(0).getNumber()] = {
        bit_cast<double>(each.at(1).getNumber()),
        bit_cast<double>(each.at(2).getNumber()),
        {}};
  for (Field each : record["contexts"].getItems()) {
    std::string name = each.at(3).at(0).getText();
    facts.attachments.push_back({name, each.getLines(), {}});
    facts.contexts[name].policy =
        ContextPolicy::fromLine(each.at(3).at(1).getNumber());
  }
  return bodies;
}

static void writeRecord(json::Object head, StringRef bitcode, raw_ostream &os) {
  head["version"] = cargoVersion;
  std::string text;
  raw_string_ostream(text) << json::Value(std::move(head));
  SmallVector<uint8_t> packed;
  compression::zlib::compress(arrayRefFromStringRef(bitcode), packed,
                              compression::zlib::BestSpeedCompression);
  os << cargoMark;
  support::endian::Writer(os, endianness::little)
      .write(ArrayRef<uint64_t>{text.size(), packed.size()});
  os << text << toStringRef(packed);
}

Expected<std::string> addCargo(StringRef object, const Cargo &cargo) {
  std::string section;
  raw_string_ostream records(section);
  for (const Bodies &bodies : cargo.bodies)
    writeRecord(encode(bodies), bodies.bitcode, records);
  if (cargo.recipe)
    writeRecord(json::Object{{"folder", encodeText(cargo.recipe->folder)},
                             {"command", encodeTexts(cargo.recipe->words)}},
                "", records);
  if (section.empty() || identify_magic(object) != file_magic::elf_relocatable)
    return object.str();
  auto binary = object::createBinary({object, "object"});
  if (!binary)
    return binary.takeError();
  objcopy::ConfigManager edit;
  edit.Common.AddSection.emplace_back(cargoSection,
                                      MemoryBuffer::getMemBufferCopy(section));
  std::string result;
  raw_string_ostream os(result);
  if (Error error = objcopy::executeObjcopyOnBinary(edit, **binary, os))
    return error;
  return result;
}

static Error readRecords(StringRef section, Cargo &cargo) {
  while (section.consume_front(cargoMark)) {
    auto takeLength = [&]() -> uint64_t {
      StringRef bytes = section.take_front(sizeof(uint64_t));
      section = section.substr(bytes.size());
      return bytes.size() < sizeof(uint64_t)
                 ? 0
                 : support::endian::read64le(bytes.data());
    };
    uint64_t textLength = takeLength();
    uint64_t packedLength = takeLength();
    Expected<json::Value> head = parseJson(section.take_front(textLength));
    if (!head)
      return head.takeError();
    StringRef packed = section.substr(textLength, packedLength);
    section = section.substr(textLength).substr(packedLength);
    Field record{&*head};
    if (int64_t version = record["version"].getNumber();
        version != cargoVersion)
      return inputError("it is of version " + Twine(version) +
                        ", and this gpu-rewrite reads " + Twine(cargoVersion));
    if (record["command"].value) {
      Recipe &recipe = cargo.recipe.emplace(record["folder"].getText());
      for (Field word : record["command"].getItems())
        recipe.words.push_back(word.getText());
      continue;
    }
    SmallVector<uint8_t> bitcode;
    if (Error error = compression::zlib::decompress(
            arrayRefFromStringRef(packed), bitcode,
            std::min<uint64_t>(record["size"].getNumber(), largestBitcode)))
      return error;
    cargo.bodies.emplace_back(decode(record)).bitcode = toStringRef(bitcode);
  }
  return Error::success();
}

static Error readBinary(MemoryBufferRef file, Cargo &cargo) {
  // What is no binary of ours is for the linker to judge.
  auto binary = expectedToOptional(object::createBinary(file));
  if (auto *archive = binary ? dyn_cast<object::Archive>(&**binary) : nullptr) {
    Error problem = Error::success();
    for (const object::Archive::Child &child : archive->children(problem))
      if (auto member = expectedToOptional(child.getMemoryBufferRef()))
        if (Error error = readBinary(*member, cargo))
          return joinErrors(std::move(error), std::move(problem));
    consumeError(std::move(problem));
  }
  auto *code = binary ? dyn_cast<object::ObjectFile>(&**binary) : nullptr;
  if (!code)
    return Error::success();
  for (const object::SectionRef &section : code->sections())
    if (expectedToOptional(section.getName()) == cargoSection)
      return readRecords(expectedToOptional(section.getContents()).value_or(""),
                         cargo);
  using Symbol = object::SymbolRef;
  for (const Symbol &symbol : code->symbols())
    if ((expectedToOptional(symbol.getFlags()).value_or(0) &
         (Symbol::SF_Global | Symbol::SF_Undefined | Symbol::SF_Weak)) ==
        Symbol::SF_Global)
      cargo.hidden.emplace(expectedToOptional(symbol.getName()).value_or(""));
  return Error::success();
}

Expected<Cargo> readCargo(MemoryBufferRef file) {
  Cargo cargo;
  if (Error error = readBinary(file, cargo))
    return inputError("cannot read the IR that '" + file.getBufferIdentifier() +
                      "' carries: " + toString(std::move(error)) +
                      "; build it again");
  return cargo;
}

} // namespace gpurw
