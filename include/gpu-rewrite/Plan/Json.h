//===- Json.h - Writing JSON of users' text ---------------------*- C++ -*-===//

#ifndef GPU_REWRITE_PLAN_JSON_H
#define GPU_REWRITE_PLAN_JSON_H

#include "gpu-rewrite/Plan/Site.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

#include <cmath>

namespace gpurw {

/// Paths and source lines need not be UTF-8, and JSON must be.
inline std::string toUtf8(llvm::StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

inline std::string formatIndented(llvm::json::Value value) {
  return llvm::formatv("{0:2}\n", value);
}

/// For files that only gpu-rewrite reads: any bytes, as `Field::getText` takes
/// them.
inline llvm::json::Value encodeText(llvm::StringRef text) {
  return llvm::toHex(text);
}

/// JSON has no infinity.
inline llvm::json::Value encodeReal(double number) {
  return std::isfinite(number) ? llvm::json::Value(number) : nullptr;
}

/// A part of a JSON text. What is missing reads as empty.
struct Field {
  const llvm::json::Value *value;

  Field operator[](llvm::StringRef key) const {
    const llvm::json::Object *object = value ? value->getAsObject() : nullptr;
    return {object ? object->get(key) : nullptr};
  }
  std::vector<Field> getItems() const {
    std::vector<Field> items;
    if (const llvm::json::Array *array = value ? value->getAsArray() : nullptr)
      for (const llvm::json::Value &item : *array)
        items.push_back({&item});
    return items;
  }
  Field at(size_t index) const {
    std::vector<Field> items = getItems();
    return index < items.size() ? items[index] : Field{nullptr};
  }
  int64_t getNumber() const {
    return value ? value->getAsInteger().value_or(0) : 0;
  }
  /// Infinite for null, which is how JSON has to write that.
  double getReal() const {
    return value ? value->getAsNumber().value_or(HUGE_VAL) : 0;
  }
  llvm::StringRef getWord() const {
    return value ? value->getAsString().value_or("") : "";
  }
  std::string getText() const {
    std::string text;
    return llvm::tryGetFromHex(getWord(), text) ? text : "";
  }
  LineRange getLines() const {
    return {at(0).getText(), static_cast<unsigned>(at(1).getNumber()),
            static_cast<unsigned>(at(2).getNumber())};
  }
};

} // namespace gpurw

#endif // GPU_REWRITE_PLAN_JSON_H
