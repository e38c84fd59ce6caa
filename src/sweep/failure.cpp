#include "sweep/failure.hpp"

#include "guidesweep/base/error.hpp"
#include "guidesweep/sweep/stop.hpp"

namespace guidesweep::sweep {
namespace {

constexpr char input_mark = 'i';
constexpr char stop_mark = 's';
constexpr char other_mark = 'e';

}  // namespace

Bytes pack_current_exception() {
  try {
    throw;
  } catch (const InputError& error) {
    return input_mark + Bytes(error.what());
  } catch (const Stopped&) {
    return {stop_mark};
  } catch (const std::bad_alloc&) {
    return other_mark + Bytes("out of memory; give each rank more, or use fewer --threads");
  } catch (const std::exception& error) {
    return other_mark + Bytes(error.what());
  }
}

void throw_packed(const Bytes& failure) {
  if (failure.front() == input_mark) throw InputError("{}", failure.substr(1));
  if (failure.front() == stop_mark) throw Stopped();
  throw std::runtime_error(failure.substr(1));
}

}  // namespace guidesweep::sweep
