#include "guidesweep/base/version.hpp"

namespace guidesweep {

std::string_view version() {
  return GUIDESWEEP_VERSION;
}

}  // namespace guidesweep
