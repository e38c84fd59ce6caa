#include "sweep/record_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <system_error>
#include <utility>

#include "guidesweep/base/hash.hpp"

namespace guidesweep::sweep {
namespace {

constexpr std::uint32_t record_magic = 0x4e4a5347;  // "GSJN"
constexpr std::uint32_t record_version = 1;

struct RecordHeader {
  std::uint32_t magic = record_magic;
  std::uint32_t version = record_version;
  std::uint64_t key = 0;
  std::uint64_t length = 0;
  std::uint64_t checksum = 0;  // Of the bytes, seeded with the key.
};

// pread and pwrite may do only part of what is asked.
bool transfer_all(auto transfer, int descriptor, auto* bytes, std::uint64_t length, std::uint64_t offset) {
  for (std::uint64_t done = 0; done < length;) {
    const ssize_t count = transfer(descriptor, bytes + done, length - done, offset + done);
    if (count <= 0) return false;
    done += count;
  }
  return true;
}

}  // namespace

RecordFile::RecordFile(std::filesystem::path path, Mode mode)
    : path_(std::move(path)),
      descriptor_(::open(path_.c_str(),
                         O_CLOEXEC | (mode == Mode::read ? O_RDONLY : O_WRONLY | O_CREAT | O_TRUNC), 0666)) {
  if (descriptor_ < 0) fail(mode == Mode::read ? "read" : "write");
  size_ = ::lseek(descriptor_, 0, SEEK_END);
}

RecordFile::~RecordFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

std::optional<RecordFile::Record> RecordFile::read(std::uint64_t offset) const {
  RecordHeader header;
  const std::uint64_t start = offset + sizeof header;
  if (start > size_) return std::nullopt;
  if (!transfer_all(::pread, descriptor_, reinterpret_cast<char*>(&header), sizeof header, offset))
    fail("read");
  if (header.magic != record_magic || header.version != record_version || header.length > size_ - start) {
    return std::nullopt;
  }
  Record record{header.key, Bytes(header.length, '\0'), start + header.length};
  if (!transfer_all(::pread, descriptor_, record.bytes.data(), header.length, start)) fail("read");
  if (hash_bytes(record.bytes, header.key) != header.checksum) return std::nullopt;
  return record;
}

std::uint64_t RecordFile::append(std::uint64_t key, const Bytes& bytes) {
  const RecordHeader header{.key = key, .length = bytes.size(), .checksum = hash_bytes(bytes, key)};
  const std::uint64_t start = size_ + sizeof header;
  if (!transfer_all(::pwrite, descriptor_, reinterpret_cast<const char*>(&header), sizeof header, size_) ||
      !transfer_all(::pwrite, descriptor_, bytes.data(), bytes.size(), start)) {
    fail("write");
  }
  return std::exchange(size_, start + bytes.size());
}

void RecordFile::sync() {
  if (::fdatasync(descriptor_) != 0) fail("write");
}

void RecordFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0) fail("write");
}

void RecordFile::fail(const char* action) const {
  const int error = errno;
  throw std::system_error(error, std::generic_category(),
                          fmt::format("cannot {} {}", action, path_.string()));
}

}  // namespace guidesweep::sweep
