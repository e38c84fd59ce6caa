#include "guidesweep/base/pending_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace guidesweep {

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
  if (!stream_.is_open()) stream_.open(temporary_, std::ios::binary);
  if (!stream_.write(bytes.data(), static_cast<std::streamsize>(bytes.size()))) fail();
}

void PendingFile::commit() {
  if (stream_.is_open()) {
    stream_.close();
    if (!stream_) fail();
  }
  const int descriptor = ::open(temporary_.c_str(), O_WRONLY | O_CLOEXEC);
  if (descriptor < 0) fail();
  const bool synced = ::fsync(descriptor) == 0;
  if (::close(descriptor) != 0 || !synced) fail();
  if (::rename(temporary_.c_str(), final_.c_str()) != 0) fail();
}

void PendingFile::fail() const {
  throw std::system_error(errno, std::generic_category(), "cannot write " + final_.string());
}

}  // namespace guidesweep
