//===- Repairs.cpp - Casts, checks and conversions ------------------------===//

#include "Solver.h"

using namespace llvm;

namespace gpurw::storage {

static void addCast(Wish &wish, const std::string &type) {
  wish.before = "(" + type + ")" + (wish.text.isCompound ? "(" : "");
  wish.after = wish.text.isCompound ? ")" : "";
}

static void addCall(Wish &wish, const std::string &function) {
  wish.before = function + "(";
  wish.after = ")";
}

void Solver::addRepairs(Wishes &wishes) {
  for (const Repair &repair : program.repairs) {
    using enum Repair::Kind;
    Wish wish{repair.text, Nesting::Name, {repair.shape}, repair.position};
    wish.function = repair.function;
    wish.isNeeded = isNarrowed(repair.shape) &&
                    (!repair.onlyWith || isNarrowed(repair.onlyWith)) &&
                    !isNarrowed(repair.notWith);
    bool isSigned = shapes.getForm(repair.shape) == Form::Signed;
    if (repair.kind == Widen) {
      wish.nesting = Nesting::Load;
      wish.isHarmless = true;
      addCast(wish, repair.spelling);
    } else if (repair.kind == Narrow || repair.kind == Check ||
               repair.kind == CheckUpdate) {
      wish.nesting =
          repair.kind == CheckUpdate ? Nesting::Update : Nesting::Store;
      if (wish.isNeeded && repair.kind == Narrow)
        addCast(wish, spellNarrow(repair.shape));
      else if (wish.isNeeded)
        addCall(wish, repair.kind == CheckUpdate ? "GPURW_CHECKED"
                      : isSigned                 ? "GPURW_FIT_INT"
                                                 : "GPURW_FIT_UNSIGNED");
    } else if (wish.isNeeded) {
      wish.isHarmless = true;
      wish.replacement =
          repair.kind == Helper
              ? "gpurw_" + repair.spelling + "<" + spellWide(repair.shape) + ">"
              : repair.spelling;
    }
    bool checks =
        wish.isNeeded && (repair.kind == Check || repair.kind == CheckUpdate ||
                          (repair.spelling == "fread" &&
                           shapes.getForm(repair.shape) != Form::Double));
    hasChecks |= checks;
    hasDeviceChecks |= checks && sides.runsOnDevice[repair.function];
    wishes.add(std::move(wish));
  }
  // A kernel can only end itself, and many programs ignore the error.
  for (const Text &text :
       hasDeviceChecks ? ArrayRef(program.waits) : ArrayRef<Text>()) {
    Wish wish{text, Nesting::Wait};
    wish.text.macro.clear();
    wish.isHarmless = true;
    addCall(wish, "gpurw_stop_if_failed");
    wishes.add(std::move(wish));
  }
}

void Solver::addTransfers(Wishes &wishes) {
  for (const Transfer &transfer : program.transfers) {
    using enum Transfer::Kind;
    Shape device = transfer.isUpload ? transfer.to : transfer.from;
    Shape host = transfer.isUpload ? transfer.from : transfer.to;
    Wish wish{transfer.text,
              transfer.kind == Call ? Nesting::Name : Nesting::Store,
              {device},
              transfer.position};
    if (transfer.kind == Native)
      continue;
    if (isNarrowed(device) != isNarrowed(host)) {
      hasChecks |= transfer.isUpload && shapes.getForm(device) != Form::Double;
      if (transfer.kind == Call)
        wish.replacement =
            "gpurw_" + transfer.function + "<" + spellWide(host) + ">";
      else
        addCall(wish,
                (transfer.isUpload ? "gpurw_narrowed<" : "gpurw_widened<") +
                    (transfer.isUpload ? spellWide(host) : transfer.function) +
                    ">");
    }
    wishes.add(std::move(wish));
  }
}

void Solver::addAlignments(Wishes &wishes) const {
  for (const Repair &alignment : program.alignments) {
    Wish wish{
        alignment.text, Nesting::Name, {alignment.shape}, alignment.position};
    wish.isHarmless = true;
    if (alignment.text && alignment.text.macro.empty() &&
        all_of(shapes.reach(alignment.shape, Depth::Layout), [&](Shape part) {
          return shapes.getForm(part) == Form::Record ||
                 narrowed.contains(part);
        }))
      wish.replacement = alignment.spelling;
    wishes.add(std::move(wish));
  }
}

} // namespace gpurw::storage
