//===- Wishes.cpp - Edits that every use of a text agrees to --------------===//

#include "Wishes.h"

using namespace llvm;

namespace gpurw::storage {

void Wishes::add(Wish wish) {
  const Text &text = wish.text;
  if (text)
    byText[{text.path, text.span.end - text.span.begin, text.span.begin,
            wish.nesting}]
        .push_back(std::move(wish));
  else if (wish.isNeeded && wish.edits())
    homeless.push_back(std::move(wish));
}

static const Wish *findNeeded(ArrayRef<Wish> wishes) {
  const Wish *found = find_if(
      wishes, [](const Wish &wish) { return wish.isNeeded && wish.edits(); });
  return found == wishes.end() ? nullptr : found;
}

bool Wishes::agree(ArrayRef<Wish> wishes) const {
  const Wish *needed = findNeeded(wishes);
  if (!needed)
    return true;
  std::set<std::string> expansions;
  std::set<FunctionId> instances;
  for (const Wish &wish : wishes) {
    if (std::tie(wish.before, wish.after, wish.replacement,
                 wish.isEditedWithin) != std::tie(needed->before, needed->after,
                                                  needed->replacement,
                                                  needed->isEditedWithin) ||
        (wish.text.isRepeated && !wish.isHarmless))
      return false;
    expansions.insert(wish.text.expansion);
    instances.insert(wish.function);
  }
  if (auto all = program.expansions.find(needed->text.macro);
      all != program.expansions.end() &&
      !std::ranges::includes(expansions, all->second))
    return false;
  const Function &function = program.functions[needed->function];
  return !function.isTemplate ||
         all_of(enumerate(program.functions), [&](const auto &other) {
           return !other.value().isDefined ||
                  other.value().position != function.position ||
                  instances.contains(other.index());
         });
}

std::vector<const Wish *> Wishes::findRefused() const {
  std::vector<const Wish *> refused;
  for (const Wish &wish : homeless)
    refused.push_back(&wish);
  for (const std::vector<Wish> &wishes : make_second_range(byText))
    if (!agree(wishes))
      for (const Wish &wish : wishes)
        if (wish.isNeeded && wish.edits())
          refused.push_back(&wish);
  return refused;
}

FileEdits Wishes::getEdits() const {
  std::map<std::string, EditList> lists;
  for (const std::vector<Wish> &wishes : make_second_range(byText)) {
    const Wish *wish = findNeeded(wishes);
    if (wish && wish->replacement)
      lists[wish->text.path].replace(wish->text.span, *wish->replacement);
    else if (wish)
      lists[wish->text.path].wrap(wish->text.span, wish->before, wish->after);
  }
  FileEdits edits;
  for (const auto &[path, list] : lists)
    edits[path] = list.getSorted();
  return edits;
}

} // namespace gpurw::storage
