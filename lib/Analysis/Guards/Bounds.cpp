//===- Bounds.cpp - Intervals whose ends are formulas ---------------------===//

#include "Bounds.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace gpurw {

Bounds BoundsArithmetic::make(const Term *lo, const Term *hi,
                              const Term *needs) const {
  // That a value is not negative is nearly always all that its lower end is
  // needed for, and a constant costs the guard nothing.
  if (lo && lo != hi && lo->least >= 0 && lo->isPlausible)
    lo = terms.getConstant(lo->least);
  needs = terms.all({needs, lo, hi});
  return isPlausible(needs) ? Bounds{lo, hi, needs} : Bounds{};
}

Bounds BoundsArithmetic::join(Bounds a, Bounds b) const {
  return make(a.lo && b.lo ? terms.min(a.lo, b.lo) : nullptr,
              a.hi && b.hi ? terms.max(a.hi, b.hi) : nullptr,
              terms.all({a.needs, b.needs}));
}

Bounds BoundsArithmetic::add(Bounds a, Bounds b) const {
  if (!a.isClosed() || !b.isClosed())
    return {};
  return make(terms.add(a.lo, b.lo), terms.add(a.hi, b.hi),
              terms.all({a.needs, b.needs}));
}

Bounds BoundsArithmetic::negate(Bounds a) const {
  return a.isClosed() ? make(terms.negate(a.hi), terms.negate(a.lo), a.needs)
                      : Bounds{};
}

Bounds BoundsArithmetic::multiply(Bounds a, Bounds b) const {
  if (!a.isClosed() || !b.isClosed())
    return {};
  const Term *needs = terms.all({a.needs, b.needs});
  const Term *low = terms.multiply(a.lo, b.lo);
  const Term *high = terms.multiply(a.hi, b.hi);
  if (a.isNotNegative() && b.isNotNegative())
    return make(low, high, needs);
  const Term *across = terms.multiply(a.lo, b.hi);
  const Term *back = terms.multiply(a.hi, b.lo);
  return make(terms.min(terms.min(low, high), terms.min(across, back)),
              terms.max(terms.max(low, high), terms.max(across, back)), needs);
}

Bounds BoundsArithmetic::makeNotNegative(Bounds a) const {
  if (!a.lo || a.isNotNegative())
    return a.lo ? a : Bounds{};
  const Term *lo = terms.max(a.lo, terms.getConstant(0));
  return make(lo, a.isExact() ? lo : a.hi,
              terms.all({a.needs, terms.isNotNegative(a.lo)}));
}

Bounds BoundsArithmetic::restrict(Bounds a, llvm::CmpInst::Predicate predicate,
                                  Bounds b) const {
  using enum llvm::CmpInst::Predicate;
  int64_t gap = llvm::CmpInst::isStrictPredicate(predicate);
  const Term *lo = nullptr;
  const Term *hi = nullptr;
  if (llvm::CmpInst::isUnsigned(predicate))
    b = makeNotNegative(b);
  if (b.hi && llvm::is_contained(
                  {ICMP_EQ, ICMP_SLT, ICMP_SLE, ICMP_ULT, ICMP_ULE}, predicate))
    hi = terms.add(b.hi, -gap);
  if (hi && llvm::CmpInst::isUnsigned(predicate))
    lo = terms.getConstant(0);
  // To an unsigned comparison, a negative value is a large one.
  if (b.lo && (llvm::is_contained({ICMP_EQ, ICMP_SGT, ICMP_SGE}, predicate) ||
               (a.isNotNegative() &&
                llvm::is_contained({ICMP_UGT, ICMP_UGE}, predicate))))
    lo = terms.add(b.lo, gap);
  if (predicate == ICMP_NE && b.isExact() && a.lo == b.lo)
    lo = terms.add(a.lo, 1);
  // A lower end that is not negative is good enough.
  if (lo && a.isNotNegative() && !lo->isConstant())
    lo = nullptr;
  if (!lo && !hi)
    return a;

  lo = lo && a.lo ? terms.max(a.lo, lo) : (lo ? lo : a.lo);
  hi = hi && a.hi ? terms.min(a.hi, hi) : (hi ? hi : a.hi);
  Bounds narrower = make(lo, hi, terms.all({a.needs, b.needs}));
  return narrower.lo || narrower.hi ? narrower : a;
}

const Term *BoundsArithmetic::getLargestSize(Bounds a) const {
  return a.isNotNegative() ? a.hi : terms.max(a.hi, terms.negate(a.lo));
}

Bounds BoundsArithmetic::divide(Bounds a, Bounds b) const {
  if (!a.isClosed() || !b.isClosed())
    return {};
  const Term *needs = terms.all({a.needs, b.needs});
  if (!b.isNotNegative()) {
    const Term *size = getLargestSize(a);
    return make(terms.negate(size), size, needs);
  }
  const Term *hi = terms.divide(a.hi, b.lo);
  if (a.isNotNegative())
    return make(terms.divide(a.lo, b.hi), hi, needs);
  return make(terms.negate(terms.divide(terms.negate(a.lo), b.lo)), hi, needs);
}

/// A remainder has the sign of the dividend, and is smaller than the divisor.
Bounds BoundsArithmetic::getRemainder(Bounds a, Bounds b) const {
  if (!b.isClosed())
    return {};
  const Term *size = terms.add(getLargestSize(b), -1);
  const Term *needs = terms.all({a.needs, b.needs});
  if (!a.isNotNegative())
    return make(terms.negate(size), size, needs);
  return make(terms.getConstant(0), a.hi ? terms.min(a.hi, size) : size, needs);
}

Bounds BoundsArithmetic::getPowerOfTwo(Bounds a) const {
  a = makeNotNegative(a);
  return a.isClosed()
             ? make(terms.powerOfTwo(a.lo), terms.powerOfTwo(a.hi), a.needs)
             : Bounds{};
}

Bounds BoundsArithmetic::shiftRight(Bounds a, Bounds b) const {
  Bounds quotient = divide(a, getPowerOfTwo(b));
  if (!quotient.isClosed() || a.isNotNegative())
    return quotient;
  // A shift rounds down, and a division towards zero.
  return make(terms.add(quotient.lo, -1), quotient.hi, quotient.needs);
}

Bounds BoundsArithmetic::mask(Bounds a, Bounds b) const {
  if (!a.isClosed() || !a.isNotNegative())
    std::swap(a, b);
  a = makeNotNegative(a);
  if (!a.isClosed())
    return {};
  if (b.isClosed() && b.isNotNegative())
    return make(terms.getConstant(0), terms.min(a.hi, b.hi),
                terms.all({a.needs, b.needs}));
  return make(terms.getConstant(0), a.hi, a.needs);
}

Bounds BoundsArithmetic::apply(Operation *op, Bounds a, Bounds b) const {
  if (isa<arith::RemUIOp>(op)) {
    // Read as unsigned, any dividend is a number that is not negative.
    Bounds dividend = a.isNotNegative() ? a : Bounds{terms.getConstant(0)};
    return getRemainder(dividend, makeNotNegative(b));
  }
  if (isa<arith::DivUIOp, arith::ShRUIOp, arith::MinUIOp, arith::MaxUIOp,
          arith::OrIOp, arith::XOrIOp>(op)) {
    a = makeNotNegative(a);
    b = makeNotNegative(b);
  }
  auto choose = [&](const Term *(Terms::*pick)(const Term *, const Term *)) {
    return a.isClosed() && b.isClosed()
               ? make((terms.*pick)(a.lo, b.lo), (terms.*pick)(a.hi, b.hi),
                      terms.all({a.needs, b.needs}))
               : Bounds{};
  };
  return llvm::TypeSwitch<Operation *, Bounds>(op)
      .Case([&](arith::AddIOp) { return add(a, b); })
      .Case([&](arith::SubIOp) {
        return a.isClosed() && b.isClosed()
                   ? make(terms.subtract(a.lo, b.hi),
                          terms.subtract(a.hi, b.lo),
                          terms.all({a.needs, b.needs}))
                   : Bounds{};
      })
      .Case([&](arith::MulIOp) { return multiply(a, b); })
      .Case<arith::DivSIOp, arith::DivUIOp>([&](auto) { return divide(a, b); })
      .Case([&](arith::RemSIOp) { return getRemainder(a, b); })
      .Case([&](arith::ShLIOp) { return multiply(a, getPowerOfTwo(b)); })
      .Case<arith::ShRSIOp, arith::ShRUIOp>(
          [&](auto) { return shiftRight(a, b); })
      .Case([&](arith::AndIOp) { return mask(a, b); })
      .Case<arith::OrIOp, arith::XOrIOp>([&](auto) {
        Bounds sum = add(a, b);
        return sum.hi ? make(terms.getConstant(0), sum.hi, sum.needs) : sum;
      })
      .Case<arith::MinSIOp, arith::MinUIOp>(
          [&](auto) { return choose(&Terms::min); })
      .Case<arith::MaxSIOp, arith::MaxUIOp>(
          [&](auto) { return choose(&Terms::max); })
      .Default([](Operation *) { return Bounds{}; });
}

} // namespace gpurw
