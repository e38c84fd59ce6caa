// Adam's update rule, for use inside any kernel. Included once per instruction set.
#if defined(GUIDESWEEP_NUMERICS_ADAM_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GUIDESWEEP_NUMERICS_ADAM_INL
#undef GUIDESWEEP_NUMERICS_ADAM_INL
#else
#define GUIDESWEEP_NUMERICS_ADAM_INL
#endif

#include "numerics/adam.hpp"
#include "numerics/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace guidesweep::numerics::HWY_NAMESPACE {

/// Updates `count` ≤ vector_width moments, and returns the moved weights. A weight whose second moment is
/// infinite never moves.
HWY_INLINE Vector adam_update(const AdamStep& step, Vector gradient, Vector weights, float* first,
                              float* second, std::size_t count = vector_width) {
  const Vector m = hn::MulAdd(hn::Set(floats, AdamStep::first_decay), load_first(first, count), gradient);
  const Vector v = hn::MulAdd(hn::Set(floats, AdamStep::second_decay), load_first(second, count),
                              hn::Mul(gradient, gradient));
  const Vector square = hn::MulAdd(v, hn::Set(floats, step.gain), hn::Set(floats, step.floor));
  const Vector length = rough_inverse_root(square);
  store_first(m, first, count);
  store_first(v, second, count);
  return hn::NegMulAdd(m, length, weights);
}

}  // namespace guidesweep::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
