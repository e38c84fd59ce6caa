#include "journal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "base/serialise.hpp"

namespace guidesweep::engine {
namespace {

constexpr double sync_seconds = 5;

// The sorted numbers N of the folder's files that are named N`extension`.
std::vector<std::uint64_t> numbered_files(const std::filesystem::path& folder, std::string_view extension) {
  std::vector<std::uint64_t> numbers;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    std::uint64_t number = 0;
    const auto [rest, error] = std::from_chars(name.data(), name.data() + name.size(), number);
    if (error == std::errc{} && rest == extension) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

}  // namespace

Journal::Journal(const World& world, std::filesystem::path folder, std::uint64_t identity, std::size_t units)
    : world_(world), folder_(std::move(folder)), identity_(identity), entries_(units) {
  using Numbers = std::vector<std::uint64_t>;
  const auto listing = from_bytes<std::pair<Numbers, Numbers>>(world.on_reducer([&] {
    std::filesystem::create_directories(folder_);
    return to_bytes(std::pair(numbered_files(folder_, ".journal"), numbered_files(folder_, ".checkpoint")));
  }));
  const Numbers& files = listing.first;
  checkpointed_.insert(listing.second.begin(), listing.second.end());
  own_number_ = (files.empty() ? 0 : files.back() + 1) + world.rank();

  world.together([&] {
    for (std::size_t i = world.rank(); i < files.size(); i += world.size()) {
      const File file = File::open(results_path(files[i]));
      std::uint64_t offset = 0;
      while (const auto record = read_record(file, identity_, offset)) {
        world_.throw_if_stop_requested();
        if (record->key < units)
          new_entries_.push_back({record->key, files[i], offset, record->end - record->bytes.size()});
        offset = record->end;
      }
    }
  });
  share_new_entries();
}

std::filesystem::path Journal::results_path(std::uint64_t file) const {
  return folder_ / fmt::format("{}.journal", file);
}

std::filesystem::path Journal::checkpoint_path(std::size_t unit) const {
  return folder_ / fmt::format("{}.checkpoint", unit);
}

void Journal::share_new_entries() {
  for (Bytes& part : world_.all_gather(to_bytes(std::exchange(new_entries_, {})))) {
    for (const Entry& entry : from_bytes<std::vector<Entry>>(std::move(part))) entries_[entry.unit] = entry;
  }
}

std::vector<bool> Journal::finished() const {
  std::vector<bool> flags(entries_.size());
  for (std::size_t unit = 0; unit < flags.size(); ++unit) flags[unit] = entries_[unit].has_value();
  return flags;
}

void Journal::append(std::size_t unit, const Bytes& result) {
  if (!own_file_) own_file_.emplace(File::append_to(results_path(own_number_)));
  const std::uint64_t offset = append_record(*own_file_, identity_, unit, result);
  new_entries_.push_back({unit, own_number_, offset, own_file_->size() - result.size()});
  if (since_sync_.seconds() > sync_seconds) {
    own_file_->sync();
    since_sync_.restart();
  }
  if (checkpointed_.erase(unit) > 0) std::filesystem::remove(checkpoint_path(unit));
}

void Journal::save_checkpoint(std::size_t unit, const Bytes& state) {
  const auto draft = folder_ / fmt::format("{}.draft", own_number_);
  File file = File::append_to(draft);
  append_record(file, identity_, unit, state);
  file.close();
  std::filesystem::rename(draft, checkpoint_path(unit));
  checkpointed_.insert(unit);
}

std::optional<Bytes> Journal::checkpoint(std::size_t unit) const {
  if (!checkpointed_.contains(unit)) return std::nullopt;
  auto record = read_record(File::open(checkpoint_path(unit)), identity_, 0);
  if (!record || record->key != unit) return std::nullopt;
  return std::move(record->bytes);
}

void Journal::close() {
  world_.together([&] {
    if (own_file_) own_file_->close();
  });
  share_new_entries();
}

Bytes Journal::read(std::size_t unit) const {
  const auto& entry = entries_.at(unit);
  if (!entry) throw std::logic_error("read the result of an unfinished unit");
  const auto path = results_path(entry->file);
  auto record = read_record(File::open(path), identity_, entry->offset);
  if (!record || record->key != unit)
    throw Damaged(fmt::format("{} is damaged after byte {}", path.string(), entry->offset));
  return std::move(record->bytes);
}

Bytes Journal::read(std::size_t unit, const Slice& slice) const {
  const Entry& entry = entries_.at(unit).value();
  Bytes bytes(slice.size, '\0');
  File::open(results_path(entry.file))
      .read_checked(entry.result + slice.offset, slice.size, slice.checksum, bytes.data());
  return bytes;
}

}  // namespace guidesweep::engine
