#include <oneapi/tbb/task_arena.h>
#include <pybind11/functional.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <pybind11/stl/filesystem.h>

#include "cli/command.hpp"
#include "cluster/phrases.hpp"
#include "guidesweep/base/error.hpp"
#include "guidesweep/base/version.hpp"
#include "hdf5/handle.hpp"
#include "resolve/open_object.hpp"

// guidesweep._core: the command line's studies and views, on threads of the caller's process.
namespace guidesweep {
namespace {

namespace py = pybind11;
using std::filesystem::path;

/// From a tree as guidesweep/_objects.py lays it out. It refers to the tree's arrays.
std::shared_ptr<const io::Object> object_of(const py::handle& node) {
  auto object = std::make_shared<io::Object>();
  const auto members_of = [](const py::handle& mapping) {
    io::Object::Members members;
    for (const auto& [name, member] : mapping.cast<py::dict>())
      members[name.cast<std::string>()] = object_of(member);
    return members;
  };
  const py::object content = node.attr("content");
  object->attributes = members_of(node.attr("attributes"));
  if (py::isinstance<py::dict>(content)) {
    object->content = members_of(content);
  } else if (py::isinstance<py::list>(content)) {
    object->content = content.cast<std::vector<std::string>>();
  } else if (py::isinstance<py::tuple>(content)) {
    const auto [file, inside] = content.cast<std::pair<path, std::string>>();
    object->content = io::Object::Link{file, inside};
  } else {
    const py::buffer_info array = content.cast<py::buffer>().request();
    object->content = io::Object::Numbers{static_cast<const std::byte*>(array.ptr),
                                          content.attr("dtype").attr("kind").cast<char>(),
                                          static_cast<std::size_t>(array.itemsize),
                                          {array.shape.begin(), array.shape.end()}};
  }
  return object;
}

/// While it lives, other Python threads run, and HDF5 leaves the telling of its errors to ours.
struct Unattended {
  Unattended() { H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr); }
  py::gil_scoped_release release;
};

using Progress = std::function<void(const std::string& phase, double share)>;
using Note = std::function<void(const std::string&)>;

/// Leaves a results.h5 in the folder that `arguments` give as --out.
void run(const std::string& name, const cli::Words& arguments, const py::object& tree,
         const std::stop_source& stop, const Progress& progress, const Note& note) {
  const auto analyse = [&](const engine::World&, const cluster::RunRequest& request,
                           const cluster::Analysis& analysis) {
    if (request.run.dry_run || !request.run.scratch.empty())
      throw InputError("--dry-run and --scratch are for the command line.");
    const int threads = request.run.threads;
    const auto executor =
        thread_executor({threads, stop.get_token(),
                         [&](const Phase& phase, double share) { progress(phase.name, share); }, note});
    tbb::task_arena(threads > 0 ? threads : tbb::task_arena::automatic).execute([&] {
      const io::Dataset dataset = analysis.open();
      cli::Words words{"guidesweep", name};
      words.insert(words.end(), arguments.begin(), arguments.end());
      analysis.run(dataset, *executor)(request.run.out, {cluster::shell_line(words), request.all_options});
    });
  };
  const auto object = tree.is_none() ? nullptr : object_of(tree);
  const Unattended unattended;
  const cli::Command& command = cli::find_command(name);
  command.run({command, engine::World(), arguments, object, analyse});
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  const py::call_guard<Unattended> unattended;
  module.attr("version") = std::string(version());
  module.attr("REPEATED_CELL_NAMES") = resolve::repeated_cell_names;
  py::register_exception<InputError>(module, "InputError", PyExc_ValueError);
  py::class_<std::stop_source>(module, "Stop", py::module_local())
      .def(py::init())
      .def("request", [](std::stop_source& stop) { stop.request_stop(); });
  module.def("run", run);
  module.def("view_names", publish::published_names);
  module.def(
      "write_view",
      [](const path& from, const path& file, std::optional<double> fdr, std::uint32_t setting) {
        publish::write_view(from, file, {fdr, setting});
      },
      unattended);
  module.def(
      "write_views",
      [](const path& folder, std::optional<double> fdr, std::uint32_t setting) {
        cluster::rewrite_views(engine::World(), folder, {fdr, setting}, false);
      },
      unattended);
}

}  // namespace guidesweep
