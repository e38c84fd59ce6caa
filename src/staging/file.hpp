#pragma once

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace guidesweep::staging {

/// A scratch file. Errors name it and say what to do.
class File {
 public:
  static File open(const std::filesystem::path& path);

  /// Creates the file if need be, and drops all but its first `keep` bytes.
  static File append_to(const std::filesystem::path& path, std::uint64_t keep);

  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  std::uint64_t size() const { return size_; }

  /// Thread-safe.
  void read(std::uint64_t offset, std::size_t bytes, void* into) const;
  void append(std::string_view bytes);

  /// Lets other nodes see what was written. A network file system may report a full disk only now.
  void close();

 private:
  File(std::filesystem::path path, int flags);
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path path_;
  int descriptor_ = -1;
  std::uint64_t size_ = 0;
};

}  // namespace guidesweep::staging
