#include "base/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <thread>
#include <utility>

#include "base/hash.hpp"

namespace guidesweep {
namespace {

constexpr std::uint32_t record_magic = 0x4e4a5347;  // "GSJN"
constexpr std::uint32_t record_version = 2;

struct FileRecordHeader {
  std::uint32_t magic = record_magic;
  std::uint32_t version = record_version;
  std::uint64_t key = 0;
  std::uint64_t length = 0;
  std::uint64_t checksum = 0;  ///< Of the bytes, seeded with the run and the key.
};

}  // namespace

bool appears(const std::filesystem::path& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  const auto is_there = [&] { return fs::symlink_status(path, error).type() != fs::file_type::not_found; };
  if (is_there()) return true;
  const fs::path folder = fs::absolute(path).parent_path();
  const auto is_it = [&](const fs::path& entry) { return entry.filename() == path.filename(); };
  if (!appears(folder) || std::none_of(fs::directory_iterator(folder, error), {}, is_it)) return false;
  for (int tries = 0; tries < 1200 && !is_there(); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return is_there();
}

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0 && errno == ENOENT) {
    appears(path_);
    descriptor_ = ::open(path_.c_str(), flags | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) fail(flags == O_RDONLY ? "read" : "write");
}

File File::open(const std::filesystem::path& path) {
  File file(path, O_RDONLY);
#ifdef STATX_SIZE
  struct statx fresh {};  // Another node may have written since this one last asked for the size.
  statx(file.descriptor_, "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_SIZE, &fresh);
#endif
  file.size_ = lseek(file.descriptor_, 0, SEEK_END);
  return file;
}

File File::append_to(const std::filesystem::path& path, std::uint64_t keep) {
  // Unlike ftruncate, O_TRUNC leaves a new file alone. ext4 writes out all of a file that was cut to nothing
  // when it is closed, and the next sync of any other file waits for that.
  File file(path, O_WRONLY | O_CREAT | (keep == 0 ? O_TRUNC : 0));
  if (keep > 0 && ftruncate(file.descriptor_, static_cast<off_t>(keep)) != 0) file.fail("write");
  file.size_ = keep;
  return file;
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)), size_(other.size_) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::filesystem::path File::alias() const {
  return fmt::format("/proc/self/fd/{}", descriptor_);
}

void File::read(std::uint64_t offset, std::size_t bytes, void* into) const {
  for (std::size_t done = 0; done < bytes;) {
    const auto count =
        pread(descriptor_, static_cast<char*>(into) + done, bytes - done, static_cast<off_t>(offset + done));
    if (count == 0)
      throw Damaged(fmt::format("{} is cut short before byte {}", path_.string(), offset + bytes));
    if (count < 0 && errno != EINTR) fail("read");
    if (count > 0) done += count;
  }
}

Bytes File::read(std::uint64_t offset, std::size_t bytes) const {
  Bytes content(bytes, '\0');
  read(offset, bytes, content.data());
  return content;
}

void File::read_checked(std::uint64_t offset, std::size_t bytes, std::uint64_t checksum, void* into) const {
  read(offset, bytes, into);
  if (hash_bytes({static_cast<const char*>(into), bytes}) != checksum)
    throw Damaged(fmt::format("{} is damaged after byte {}", path_.string(), offset));
}

void File::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const auto count = pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(size_));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail("write");
    bytes.remove_prefix(count);
    size_ += count;
  }
}

void File::sync() {
  if (fdatasync(descriptor_) != 0) fail("write");
}

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("write");
}

void File::fail(const char* action) const {
  const int code = errno;
  throw std::system_error(code, std::generic_category(), fmt::format("cannot {} {}", action, path_.string()));
}

std::uint64_t append_record(File& file, std::uint64_t run, std::uint64_t key, const Bytes& bytes) {
  const std::uint64_t offset = file.size();
  const FileRecordHeader header{.key = key, .length = bytes.size(), .checksum = hash_bytes(bytes, run ^ key)};
  file.append({reinterpret_cast<const char*>(&header), sizeof header});
  file.append(bytes);
  return offset;
}

std::optional<FileRecord> read_record(const File& file, std::uint64_t run, std::uint64_t offset) {
  FileRecordHeader header;
  const std::uint64_t start = offset + sizeof header;
  if (start > file.size()) return std::nullopt;
  file.read(offset, sizeof header, &header);
  if (header.magic != record_magic || header.version != record_version ||
      header.length > file.size() - start) {
    return std::nullopt;
  }
  FileRecord record{header.key, file.read(start, header.length), start + header.length};
  if (hash_bytes(record.bytes, run ^ header.key) != header.checksum) return std::nullopt;
  return record;
}

PendingFile::PendingFile(std::filesystem::path final_path)
    : final_(std::move(final_path)), temporary_(temporary_path(final_)) {}

PendingFile::~PendingFile() {
  std::error_code ignored;
  std::filesystem::remove(temporary_, ignored);
}

std::filesystem::path PendingFile::temporary_path(const std::filesystem::path& final_path) {
  return final_path.string() + ".partial";
}

void PendingFile::append(std::string_view bytes) {
  if (!file_) file_.emplace(File::append_to(temporary_));
  file_->append(bytes);
}

void PendingFile::commit() {
  if (!file_) file_.emplace(File::append_to(temporary_, std::filesystem::file_size(temporary_)));
  file_->sync();
  file_->close();
  std::filesystem::rename(temporary_, final_);
}

}  // namespace guidesweep
