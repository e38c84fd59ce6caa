#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

#include "guidesweep/base/bytes.hpp"

namespace guidesweep::sweep {

/// A file of checksummed, versioned records, each a key and its bytes. Errors name the file.
class RecordFile {
 public:
  enum class Mode { read, create };

  struct Record {
    std::uint64_t key = 0;
    Bytes bytes;
    std::uint64_t end = 0;  ///< Where the next record starts.
  };

  RecordFile(std::filesystem::path path, Mode mode);
  ~RecordFile();
  RecordFile(const RecordFile&) = delete;
  RecordFile& operator=(const RecordFile&) = delete;

  /// Nothing at the end of the file, or if the record is torn, damaged or of another format version.
  std::optional<Record> read(std::uint64_t offset) const;

  /// Returns the record's offset. It then survives this process, and after sync() this machine.
  std::uint64_t append(std::uint64_t key, const Bytes& bytes);
  void sync();

  /// Network file systems may report a full disk only here.
  void close();

 private:
  [[noreturn]] void fail(const char* action) const;

  std::filesystem::path path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace guidesweep::sweep
