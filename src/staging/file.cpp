#include "staging/file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>
#include <utility>

namespace guidesweep::staging {

File::File(std::filesystem::path path, int flags)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) fail("open");
}

File File::open(const std::filesystem::path& path) {
  File file(path, O_RDONLY);
  file.size_ = std::filesystem::file_size(path);
  return file;
}

File File::append_to(const std::filesystem::path& path, std::uint64_t keep) {
  File file(path, O_WRONLY | O_CREAT);
  if (ftruncate(file.descriptor_, static_cast<off_t>(keep)) != 0) file.fail("write");
  file.size_ = keep;
  return file;
}

File::File(File&& other) noexcept
    : path_(std::move(other.path_)), descriptor_(std::exchange(other.descriptor_, -1)), size_(other.size_) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void File::read(std::uint64_t offset, std::size_t bytes, void* into) const {
  for (std::size_t done = 0; done < bytes;) {
    const auto count =
        pread(descriptor_, static_cast<char*>(into) + done, bytes - done, static_cast<off_t>(offset + done));
    if (count == 0) errno = ENODATA;
    if (count <= 0 && errno != EINTR) fail("read");
    if (count > 0) done += count;
  }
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

void File::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("write");
}

void File::fail(const char* action) const {
  const int code = errno;
  const bool is_full = code == ENOSPC || code == EDQUOT || code == EFBIG;
  throw std::runtime_error(
      fmt::format("cannot {} {}: {}. {}, and run the same command again to resume.", action, path_.string(),
                  std::generic_category().message(code),
                  is_full ? "The disk is full: free some space or give --scratch a roomier folder"
                          : "Check the scratch folder"));
}

}  // namespace guidesweep::staging
