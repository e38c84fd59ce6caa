#include "store/contents.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <map>
#include <optional>
#include <system_error>

#include "base/file.hpp"
#include "base/serialise.hpp"
#include "in_order.hpp"
#include "numerics/narrow.hpp"
#include "store/results_file.hpp"

namespace guidesweep::publish {
namespace {

constexpr std::size_t slice_bytes = 2 << 20;  // What a rank gathers before it writes.

/// Per long table.
using RowCounts = std::vector<std::uint64_t>;

/// One rank's parts, and where their rows go.
struct Share {
  std::size_t first_part = 0;
  std::size_t end_part = 0;
  RowCounts first_rows{};
  RowCounts total_rows{};
};

Share agree_on_shares(const engine::World& world, const Contents& contents) {
  const std::size_t tables = contents.long_tables.size();
  Share share{contents.parts * world.rank() / world.size(),
              contents.parts * (world.rank() + 1) / world.size()};
  RowCounts own(tables);
  world.together([&] {
    in_order(share.first_part, share.end_part, contents.read_part,
             [&](std::size_t, const std::vector<Table>& rows) {
               for (std::size_t t = 0; t < tables; ++t) own[t] += rows[t].rows();
             });
  });

  share.total_rows.resize(tables);
  const std::vector<Bytes> all = world.all_gather(to_bytes(own));
  for (int rank = 0; rank < world.size(); ++rank) {
    if (rank == world.rank()) share.first_rows = share.total_rows;
    const auto counts = from_bytes<RowCounts>(all[rank]);
    for (std::size_t t = 0; t < tables; ++t) share.total_rows[t] += counts[t];
  }
  return share;
}

/// Makes room for `rows` rows, of which the column's own come first.
void create_column(const hdf5::Output& group, const Column& column, std::uint64_t rows) {
  const auto create = [&]<class T>(const std::vector<T>& values) {
    if constexpr (std::is_arithmetic_v<T>) {
      std::vector<hsize_t> shape{rows};
      if (column.width > 0) shape.push_back(column.width);
      const hid_t type = hdf5::native_type<T>();
      return column.is_narrow ? group.dataset(column.name, hdf5::narrow_type(type), shape)
                              : group.dataset(column.name, type, shape);
    } else {
      return group.packed_texts(column.name, values);
    }
  };
  const hdf5::Output dataset = std::visit(create, column.values);
  write_slice(dataset, 0, column);
  if (!column.levels.empty()) dataset.attribute("levels", column.levels);
}

void create_table(const hdf5::Output& file, const Table& table, std::optional<std::uint64_t> rows) {
  const hdf5::Output group = file.group(table.name);
  Texts names;
  for (const Column& column : table.columns) {
    create_column(group, column, rows.value_or(column.rows()));
    names.push_back(column.name);
  }
  group.attribute("columns", names);
}

/// A full disk must show here, on one rank: MPI-IO may lose the error, or leave the other ranks waiting.
void reserve_space(const std::filesystem::path& file, const std::filesystem::path& shown_as) {
  const auto size = static_cast<off_t>(std::filesystem::file_size(file));
  const int descriptor = ::open(file.c_str(), O_RDWR | O_CLOEXEC);
  const int error = descriptor < 0 ? errno : ::posix_fallocate(descriptor, 0, size);
  if (descriptor >= 0) ::close(descriptor);
  if (error == 0 || error == EOPNOTSUPP || error == EINVAL) return;
  throw std::system_error(error, std::generic_category(), "cannot write " + shown_as.string());
}

void lay_out(const std::filesystem::path& path, const Contents& contents, const RowCounts& total_rows) {
  hdf5::Output file = hdf5::Output::create(PendingFile::temporary_path(path), path);
  file.attribute("format", std::string(format_name));
  file.attribute("format_version", H5T_NATIVE_INT, {}, &format_version);
  for (const auto& [name, value] : contents.attributes) file.attribute(name, value);
  for (const auto& [name, value] : std::map(contents.options.begin(), contents.options.end()))
    file.group("options").attribute(name, value);
  for (const Table& table : contents.whole_tables()) create_table(file, table, std::nullopt);
  for (std::size_t t = 0; t < total_rows.size(); ++t)
    create_table(file, contents.long_tables[t], total_rows[t]);
  file.close();
  reserve_space(PendingFile::temporary_path(path), path);
}

void write_share(const hdf5::Output& file, const Contents& contents, Share share) {
  std::vector<Table> waiting = contents.long_tables;
  in_order(share.first_part, share.end_part, contents.read_part,
           [&](std::size_t part, const std::vector<Table>& rows) {
             for (std::size_t t = 0; t < waiting.size(); ++t) {
               Table& table = waiting[t];
               table.append(rows[t]);
               const bool is_due = table.bytes() >= slice_bytes || part + 1 == share.end_part;
               if (!is_due || table.rows() == 0) continue;
               for (const Column& column : table.columns) {
                 write_slice(file.at(table.name + '/' + column.name), share.first_rows[t], column);
               }
               share.first_rows[t] += table.rows();
               table = contents.long_tables[t];
             }
           });
}

/// Every dataset has its place by now, so opening and closing are the only collective calls.
void fill_in(const engine::World& world, const std::filesystem::path& path, const Contents& contents,
             const Share& share) {
  const std::filesystem::path temporary = PendingFile::temporary_path(path);
  // A rank that failed alone inside the collective open would leave the others waiting.
  world.together([&] { File::open(temporary); });
  // MPI-IO aborts on a long path, and takes what precedes a colon for a kind of file system.
  const File folder = File::open(absolute(temporary).parent_path());
  world.barrier();
  std::optional<hdf5::Output> file;
  world.together([&] {
    file = hdf5::Output::reopen(folder.alias() / temporary.filename(), path,
                                [&](hid_t list) { world.share_file_access(list); });
  });
  world.together([&] { write_share(*file, contents, share); });
  world.together([&] { file->close(); });
}

}  // namespace

void write_slice(const hdf5::Output& dataset, std::uint64_t first_row, const Column& column) {
  const auto write = [&]<class T>(const std::vector<T>& values) {
    if constexpr (std::is_floating_point_v<T>) {
      if (column.is_narrow) {
        return dataset.write_rows(first_row, column.rows(), hdf5::narrow_type(hdf5::native_type<T>()),
                                  numerics::narrow(values).data());
      }
    }
    if constexpr (std::is_arithmetic_v<T>) {
      dataset.write_rows(first_row, column.rows(), hdf5::native_type<T>(), values.data());
    }
  };
  std::visit(write, column.values);
}

void write_contents(const engine::World& world, const std::filesystem::path& path, const Contents& contents) {
  const Share share = agree_on_shares(world, contents);
  std::optional<PendingFile> pending;
  world.together([&] {
    if (!world.is_reducer()) return;
    pending.emplace(path);
    lay_out(path, contents, share.total_rows);
  });
  fill_in(world, path, contents, share);
  world.together([&] {
    if (!pending) return;
    seal(pending->path());
    pending->commit();
  });
}

}  // namespace guidesweep::publish
