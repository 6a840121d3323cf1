//===- Shadow.cpp - Follows each error back to where it was born ----------===//
//
// A shadow run computes as the original does. Beside each value goes what the
// rewritten kernel would hold, and the operation that most of the difference
// comes from. lib/Tuning/Blame.cpp reads the table that this fills.
//
//===----------------------------------------------------------------------===//

#include "../include/gpu-rewrite/Plan/Faults.h"

using namespace gpurw;
using Word = unsigned long;

namespace {

struct Culprit {
  /// As `packCulprit` makes it. Zero for none.
  unsigned id;
  /// The relative error that it is known to have caused.
  float weight;
};

struct Operand {
  double real;
  double shadow;
  Culprit culprit;
};

struct Recalled {
  double shadow;
  Culprit culprit;
};

/// A double that went to memory or to a function. It is found again by its
/// bits, and so after any copy, also one through the host.
struct Memory {
  /// Shows an entry that another thread has half replaced.
  Word check;
  Recalled value;
};

/// A simulation that lost one coordinate now and then would drift away, so a
/// new entry does not oust the one before it.
struct Bucket {
  Memory newer;
  Memory older;
};

constexpr unsigned memoryBits = 18;
Bucket memories[1 << memoryBits];

constexpr double infinity = __builtin_inf();
/// Relative errors up to this are what rounding alone gives.
constexpr double ordinaryError = 0x1p-19;

template <class T> Word toBits(T value) {
  return __builtin_bit_cast(Word, value);
}
double size(double value) { return __builtin_fabs(value); }
bool isFinite(double value) { return size(value) < infinity; }

double distance(double a, double b) {
  if (a == b || (__builtin_isnan(a) && __builtin_isnan(b)))
    return 0;
  return isFinite(a) && isFinite(b) ? size(a - b) : infinity;
}

double relate(double error, double value) {
  if (error == 0)
    return 0;
  return value == 0 || !isFinite(value) ? infinity : error / size(value);
}

double getError(const Operand &operand) {
  return relate(distance(operand.real, operand.shadow), operand.real);
}

Word hash(Word bits) { return bits * 0x9e3779b97f4a7c15UL; }

} // namespace

extern "C" {
// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage)

ShadowSlot gpurw_shadow_table[shadowSlotCount];

// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)
}

namespace {

/// Keeps the example with the largest `measure`, which is not negative.
[[gnu::noinline]] void note(unsigned sink, unsigned culprit, double measure,
                            double real, double shadow) {
  const Word key = Word{sink} << 32 | culprit;
  for (unsigned tries = 0; tries < 32; ++tries) {
    ShadowSlot &slot =
        gpurw_shadow_table[((hash(key) >> 40) + tries) % shadowSlotCount];
    Word owner = __atomic_load_n(&slot.key, __ATOMIC_RELAXED);
    if (owner == 0)
      __atomic_compare_exchange_n(&slot.key, &owner, key, false,
                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    if (owner != 0 && owner != key)
      continue;
    if (__atomic_load_n(&slot.measure, __ATOMIC_RELAXED) < toBits(measure) &&
        __atomic_fetch_max(&slot.measure, toBits(measure), __ATOMIC_RELAXED) <
            toBits(measure)) {
      slot.real = real;
      slot.shadow = shadow;
    }
    return;
  }
}

/// What float makes of a value that it cannot hold.
Fault checkRange(double value) {
  if (isFinite(value) && size(value) > __FLT_MAX__)
    return Fault::Overflow;
  return value != 0 && size(value) < __FLT_MIN__ ? Fault::Underflow
                                                 : Fault::Rounding;
}

Culprit accuse(unsigned site, Fault fault, double weight, double real,
               double shadow) {
  const unsigned id = packCulprit(site, fault);
  if (fault != Fault::Rounding)
    note(0, id, weight, real, shadow);
  return {id, static_cast<float>(weight)};
}

/// For the error that an operation adds by itself.
Culprit judge(unsigned site, unsigned traits, double exact, double rounded,
              const Operand &a, const Operand &b) {
  const double error = relate(distance(exact, rounded), exact);
  if (error <= ordinaryError)
    return accuse(site, Fault::Rounding, error, exact, rounded);
  const double values[] = {a.shadow, b.shadow, exact};
  for (const double value : values)
    if (const Fault fault = checkRange(value); fault != Fault::Rounding)
      return accuse(site, fault, error, value, static_cast<float>(value));
  Fault fault = traits & isShadowSum ? Fault::Cancellation : Fault::Steep;
  if (traits & isShadowShortcut)
    fault = Fault::Intrinsic;
  return accuse(site, fault, error, exact, rounded);
}

/// A majority vote by weight, so that many small errors from one operation
/// outweigh an early one from another.
void vote(Culprit &leader, double &lead, Culprit other, double weight) {
  if (other.id == 0 || !(weight > 0))
    return;
  if (getCulpritSite(leader.id) == getCulpritSite(other.id)) {
    leader.id = weight > lead ? other.id : leader.id;
    lead += weight;
  } else if (weight > lead) {
    leader = other;
    lead = weight - lead;
  } else {
    lead = isFinite(lead) ? lead - weight : lead;
  }
}

double weigh(const Operand &operand) {
  const double error = distance(operand.real, operand.shadow);
  const double known = operand.culprit.weight * size(operand.real);
  return isFinite(error) && known > 0 && known < 4 * error ? known : error;
}

[[gnu::noinline]] Culprit findCulprit(unsigned site, unsigned traits,
                                      double real, double exact, double rounded,
                                      Operand a, Operand b) {
  const bool isSum = traits & isShadowSum;
  const double inherited = distance(real, exact);
  const double own = distance(exact, rounded);
  const double error = relate(distance(real, rounded), real);
  if (own > inherited)
    return judge(site, traits, exact, rounded, a, b);

  const double before = __builtin_fmax(getError(a), getError(b));
  const bool isFirst = isSum ? weigh(a) >= weigh(b) : getError(a) == before;
  Culprit leader = isFirst ? a.culprit : b.culprit;
  // Near zero, a running sum that stays wide loses nothing that it had.
  const bool isTotal = traits & isShadowTotal;
  if ((!isTotal || (traits & isShadowChanged) != 0) &&
      getCulpritFault(leader.id) == Fault::Rounding && error > ordinaryError &&
      error > 32 * before)
    return accuse(site, isSum ? Fault::Cancellation : Fault::Steep, error, real,
                  rounded);
  if (!isSum || !isFinite(inherited))
    return {leader.id, static_cast<float>(error)};

  leader = a.culprit;
  double lead = weigh(a);
  vote(leader, lead, b.culprit, weigh(b));
  vote(leader, lead, {packCulprit(site, Fault::Rounding), 0}, own);
  const double weight = relate(lead, real);
  const bool hasStalled = leader.id == packCulprit(site, Fault::StalledSum) ||
                          (leader.id == packCulprit(site, Fault::Rounding) &&
                           weight > ordinaryError && error > ordinaryError / 2);
  if (!hasStalled)
    return {leader.id, static_cast<float>(weight)};
  const bool hasShrunk = !isTotal && 8 * size(real) < size(a.real);
  return accuse(site, hasShrunk ? Fault::Cancellation : Fault::StalledSum,
                weight, real, rounded);
}

/// Values with few digits turn up everywhere, and say nothing of their origin.
Bucket *findBucket(double real) {
  return (toBits(real) & 0xffffff) != 0
             ? &memories[hash(toBits(real)) >> (64 - memoryBits)]
             : nullptr;
}

Word getCheck(double real, Recalled value) {
  return toBits(real) ^ hash(toBits(value.shadow) + toBits(value.culprit));
}

} // namespace

extern "C" {
// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage)

/// `exact` is the operation as written on the shadows of its operands, and
/// `rounded` the operation as rewritten.
[[gnu::always_inline]] Culprit
gpurw_shadow_step(unsigned site, unsigned traits, double real, double exact,
                  double rounded, double a, double aShadow, Culprit aCulprit,
                  double b, double bShadow, Culprit bCulprit) {
  if (size(rounded - real) <= ordinaryError / 4 * size(real))
    return {traits & isShadowChanged ? packCulprit(site, Fault::Rounding)
            : aCulprit.id != 0       ? aCulprit.id
                                     : bCulprit.id,
            0};
  return findCulprit(site, traits, real, exact, rounded, {a, aShadow, aCulprit},
                     {b, bShadow, bCulprit});
}

/// A value that only passes through a float.
[[gnu::always_inline]] Culprit gpurw_shadow_copy(unsigned site, double shadow,
                                                 Culprit culprit) {
  const double rounded = static_cast<float>(shadow);
  if (distance(shadow, rounded) == 0)
    return culprit;
  if (const Fault fault = checkRange(shadow); fault != Fault::Rounding)
    return accuse(site, fault, relate(distance(shadow, rounded), shadow),
                  shadow, rounded);
  return culprit.id != 0 ? culprit
                         : Culprit{packCulprit(site, Fault::Rounding), 0};
}

/// A comparison, or a conversion to an integer.
[[gnu::always_inline]] void gpurw_shadow_choice(unsigned site, unsigned differs,
                                                double a, double aShadow,
                                                Culprit aCulprit, double b,
                                                double bShadow,
                                                Culprit bCulprit) {
  if (differs == 0)
    return;
  const bool isFirst = distance(a, aShadow) >= distance(b, bShadow);
  const unsigned culprit = isFirst ? aCulprit.id : bCulprit.id;
  note(site, culprit != 0 ? culprit : packCulprit(site, Fault::Rounding), 1,
       isFirst ? a : b, isFirst ? aShadow : bShadow);
}

/// A value that leaves the kernel.
[[gnu::noinline]] void gpurw_shadow_result(unsigned site, double real,
                                           double shadow, Culprit culprit) {
  if (isFinite(real))
    note(site, 0, size(real), real, shadow);
  if (culprit.id != 0)
    note(site, culprit.id, distance(real, shadow), real, shadow);
}

[[gnu::noinline]] void gpurw_shadow_remember(double real, double shadow,
                                             Culprit culprit) {
  Bucket *bucket = findBucket(real);
  if (bucket == nullptr)
    return;
  if (const Memory last = bucket->newer;
      last.check != getCheck(real, last.value))
    bucket->older = last;
  bucket->newer = {getCheck(real, {shadow, culprit}), {shadow, culprit}};
}

[[gnu::noinline]] Recalled gpurw_shadow_recall(double real) {
  if (const Bucket *bucket = findBucket(real)) {
    if (const Memory copy = bucket->newer;
        copy.check == getCheck(real, copy.value))
      return copy.value;
    if (const Memory copy = bucket->older;
        copy.check == getCheck(real, copy.value))
      return copy.value;
  }
  return {real, {}};
}

// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)
}
