//===- Spellings.cpp - The new text of types ------------------------------===//

#include "Solver.h"

using namespace llvm;

namespace gpurw::storage {

std::string Solver::spellWide(Shape shape) const {
  Form form = shapes.getForm(shape);
  if (form != Form::Double)
    return form == Form::Signed ? "long long" : "unsigned long long";
  return wideNames.lookup_or(shapes.getGroup(shape), "double").str();
}

std::string Solver::spellNarrow(Shape shape) const {
  Form form = shapes.getForm(shape);
  if (form == Form::Double)
    return "float";
  return form == Form::Signed ? "int" : "unsigned";
}

bool Solver::canRedefine(const Alias &alias) const {
  auto definition = program.spots.find(alias.definition);
  if (alias.choice || alias.uses.empty() || definition == program.spots.end() ||
      pins.contains(shapes.getGroup(definition->second.shape)) ||
      findReader(alias.name, {definition->second.text.path},
                 /*isLinked=*/false))
    return false;
  return !request.isPermanent ||
         none_of(make_second_range(program.skipped),
                 [&](const SkippedText &skipped) {
                   return StringRef(skipped.text).contains(alias.name);
                 });
}

/// The keys of the aliases whose uses all change, so that their definition can
/// change instead.
std::set<std::string> Solver::findRedefinedAliases() const {
  std::set<std::string> redefined;
  std::set<std::string> definitions;
  for (size_t before = SIZE_MAX;
       std::exchange(before, redefined.size()) != redefined.size();) {
    for (const auto &[key, alias] : program.aliases) {
      auto changes = [&](const std::string &use) {
        auto spot = program.spots.find(use);
        return definitions.contains(use) ||
               (spot != program.spots.end() && isNarrowed(spot->second.shape));
      };
      if (!redefined.contains(key) && all_of(alias.uses, changes) &&
          canRedefine(alias)) {
        redefined.insert(key);
        definitions.insert(alias.definition);
      }
    }
  }
  return redefined;
}

void Solver::spellTypes(Wishes &wishes) {
  std::set<std::string> redefined = findRedefinedAliases();
  std::set<std::string> definitions;
  for (const std::string &key : redefined)
    definitions.insert(program.aliases.at(key).definition);
  auto replace = [&](const std::string &path, Span span, std::string text) {
    wishes.add({{path, span}, Nesting::Name, {}, {}, "", "", std::move(text)});
  };
  // The declarators that share a text, by their commas.
  std::map<std::string, std::map<unsigned, std::pair<const Spot *, bool>>>
      byText;
  std::set<std::string> copied;
  for (const auto &[key, spot] : program.spots) {
    bool changes = (isNarrowed(spot.shape) || definitions.contains(key)) &&
                   !redefined.contains(spot.alias);
    byText[spot.text.getKey()][spot.comma.value_or(0)] = {&spot, changes};
    if (changes && !spot.alias.empty())
      copied.insert(spot.alias);
  }
  for (const auto &declarators : make_second_range(byText)) {
    bool wasChanged = false;
    for (auto [spot, changes] : make_second_range(declarators)) {
      if (!spot->comma && changes)
        replace(spot->text.path, spot->text.span, spot->replacement);
      else if (spot->comma && changes != wasChanged)
        replace(spot->text.path, {*spot->comma, *spot->comma + 1},
                "; " + spot->before +
                    (changes ? spot->replacement : spot->spelling) +
                    spot->after);
      wasChanged = changes;
    }
  }
  for (const std::string &key : copied)
    if (const Alias &alias = program.aliases.at(key); !alias.copy.empty())
      replace(alias.copyPlace.path, alias.copyPlace.span, alias.copy);
}

} // namespace gpurw::storage
