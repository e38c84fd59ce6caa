#include "stored_results.hpp"

#include <numeric>

#include "base/hash.hpp"
#include "base/serialise.hpp"
#include "numerics/narrow.hpp"

namespace guidesweep::screen {
namespace {

struct PackedEffects {
  std::vector<std::uint16_t> log2fc, log2fc_se, control_se, responder_log2fc;
  std::vector<std::uint32_t> p_value, q_value;

  void serialize(auto& archive) {
    archive(log2fc, log2fc_se, control_se, responder_log2fc, p_value, q_value);
  }
};

}  // namespace

Bytes pack_effects(const GeneEffects& effects) {
  using numerics::narrow;
  return to_bytes(PackedEffects{narrow(effects.log2fc), narrow(effects.log2fc_se), narrow(effects.control_se),
                                narrow(effects.responder_log2fc), narrow(effects.p_value),
                                narrow(effects.q_value)});
}

GeneEffects unpack_effects(Bytes packed) {
  using numerics::widen;
  const auto effects = from_bytes<PackedEffects>(std::move(packed));
  return {widen(effects.log2fc),           widen(effects.log2fc_se), widen(effects.control_se),
          widen(effects.responder_log2fc), widen(effects.p_value),   widen(effects.q_value)};
}

Bytes join_parts(std::span<const Bytes> parts) {
  std::vector<std::uint64_t> sizes(parts.size());
  std::ranges::transform(parts, sizes.begin(), [](const Bytes& part) { return part.size(); });
  Bytes joined = to_bytes(sizes);
  for (const Bytes& part : parts) joined += part;
  return joined;
}

std::vector<engine::Slice> find_parts(const Bytes& joined) {
  const auto sizes = from_bytes<std::vector<std::uint64_t>>(joined);
  std::vector<engine::Slice> slices;
  slices.reserve(sizes.size());
  for (std::uint64_t offset = joined.size() - std::reduce(sizes.begin(), sizes.end());
       const auto size : sizes) {
    slices.push_back({offset, size, hash_bytes(std::string_view(joined).substr(offset, size))});
    offset += size;
  }
  return slices;
}

}  // namespace guidesweep::screen
