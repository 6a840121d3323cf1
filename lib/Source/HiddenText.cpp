//===- HiddenText.cpp - What text that was not parsed may use -------------===//

#include "HiddenText.h"

namespace gpurw {

HiddenText::HiddenText(llvm::ArrayRef<Survey> surveys,
                       std::vector<UnreadFile> unread)
    : texts(std::move(unread)) {
  std::map<std::string, std::set<std::string>> macroWords;
  for (const Survey &survey : surveys) {
    texts.push_back({"", survey.isCuda, /*isLinked=*/false, survey.files,
                     survey.skippedWords});
    takenNames.insert(survey.takenNames.begin(), survey.takenNames.end());
    for (const auto &[name, words] : survey.macroWords)
      macroWords[name].insert(words.begin(), words.end());
  }
  for (UnreadFile &text : texts) {
    // To name a macro is to name all that it expands to.
    std::vector<std::string> work(text.words.begin(), text.words.end());
    while (!work.empty()) {
      std::string word = std::move(work.back());
      work.pop_back();
      if (mayBeMadeUp(word) && (!text.includes.empty() || text.isLinked))
        takenNames.insert(word);
      if (auto macro = macroWords.find(word); macro != macroWords.end())
        for (const std::string &inner : macro->second)
          if (text.words.insert(inner).second)
            work.push_back(inner);
    }
  }
}

HiddenText::Mention HiddenText::findMention(const std::string &name,
                                            const std::set<std::string> &homes,
                                            bool isExternal) const {
  Mention mention = Mention::None;
  for (const UnreadFile &text : texts) {
    // An operator is used without being named.
    bool isNamed =
        name.empty() ? !text.path.empty() : text.words.contains(name);
    if (isNamed && ((isExternal && !name.empty() &&
                     (text.isLinked || text.imports.contains(name))) ||
                    llvm::any_of(homes, [&](const std::string &home) {
                      return text.includes.contains(home);
                    })))
      mention =
          std::max(mention, text.isCuda ? Mention::Anywhere : Mention::OnHost);
  }
  return mention;
}

bool HiddenText::doMeet(const std::string &a, const std::string &b) const {
  return llvm::any_of(texts, [&](const UnreadFile &text) {
    return text.includes.contains(a) && text.includes.contains(b);
  });
}

std::string NameMaker::make(const std::string &base, const std::string &file) {
  auto collides = [&](const std::string &other) {
    return file.empty() || other.empty() || hidden.doMeet(file, other);
  };
  std::string name = base;
  for (unsigned number = 2;
       !hidden.isFree(name) || llvm::any_of(made[name], collides); ++number)
    name = base + "_" + std::to_string(number);
  made[name].push_back(file);
  return name;
}

} // namespace gpurw
