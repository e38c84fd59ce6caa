#include "cli/run_claim.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "cli/run_identity.hpp"
#include "guidesweep/base/error.hpp"

namespace guidesweep::cli {

namespace fs = std::filesystem;

NewFolders::NewFolders(const fs::path& folder, const char* option) {
  std::error_code error;
  for (auto path = folder; path.has_relative_path() && !fs::exists(path, error); path = path.parent_path()) {
    created_.push_back(path);
  }
  fs::create_directories(folder, error);
  if (error) {
    throw InputError("cannot create the folder {}: {}. Choose another {}.", folder.string(), error.message(),
                     option);
  }
}

NewFolders::~NewFolders() {
  std::error_code not_empty;
  for (const auto& path : created_) fs::remove(path, not_empty);
}

RunClaim::RunClaim(const RunRequest& request, const io::Dataset& dataset)
    : folder_(request.run.out), options_(request.run), manifest_(describe_run(request, dataset)) {
  new_folders_.emplace(folder_.path(), "--out");
  if (!options_.dry_run) lock_.emplace(folder_);
  earlier_ = folder_.manifest();
  compare();

  auto inputs = dataset.files;
  inputs.insert(inputs.end(), request.side_files.begin(), request.side_files.end());
  if (!resumes_) refuse_foreign_files(inputs);
}

void RunClaim::compare() {
  if (!earlier_) return;
  const auto changes = differences(*earlier_, manifest_);
  if (!changes.empty() && !options_.overwrite) {
    throw InputError("{} holds another run:\n  {}\nChoose another --out, or give --overwrite to replace it.",
                     folder_.path().string(), fmt::join(changes, "\n  "));
  }
  // An unfinished run resumes even under --overwrite, or a requeued job would start afresh for ever.
  const bool redo = earlier_->finished && (options_.overwrite || !fs::exists(folder_.path() / "results.h5"));
  resumes_ = changes.empty() && !redo;
}

std::vector<std::string> RunClaim::earlier_files() const {
  if (!earlier_) return {};
  auto names = results::published_names();
  if (earlier_->finished) {
    std::erase_if(names,
                  [&](const std::string& name) { return std::ranges::count(earlier_->files, name) == 0; });
  }
  return names;
}

void RunClaim::refuse_foreign_files(const std::vector<fs::path>& inputs) const {
  const auto replaceable = earlier_files();
  for (const std::string& name : results::published_names()) {
    const fs::path file = folder_.path() / name;
    if (!fs::exists(file)) continue;
    if (std::ranges::any_of(inputs, [&](const fs::path& input) { return fs::equivalent(input, file); })) {
      throw InputError("{} is an input, and the results would replace it. Choose another --out.",
                       file.string());
    }
    if (std::ranges::count(replaceable, name) == 0) {
      throw InputError(
          "{} is not from a run in that folder, and would be lost. Move it, or choose another --out.",
          file.string());
    }
  }
}

void RunClaim::check_matrix(const data::MatrixSummary& summary) {
  add_matrix(manifest_, summary);
  compare();
  matrix_checked_ = true;
}

bool RunClaim::is_finished() const {
  return resumes_ && earlier_->finished && (matrix_checked_ || earlier_->stamps == manifest_.stamps);
}

bool RunClaim::has_all_files() const {
  return std::ranges::all_of(earlier_files(),
                             [&](const auto& name) { return fs::exists(folder_.path() / name); });
}

// In this order, a kill at any point leaves a manifest that accounts for every file.
void RunClaim::begin() {
  if (options_.dry_run || std::exchange(begun_, true) || resumes_) return;
  fs::remove_all(folder_.journals());
  for (const std::string& name : earlier_files()) fs::remove(folder_.path() / name);
  folder_.write(manifest_);
}

void RunClaim::finish() {
  for (const std::string& name : results::published_names()) {
    if (fs::exists(folder_.path() / name)) manifest_.files.push_back(name);
  }
  manifest_.finished = true;
  folder_.write(manifest_);
}

void RunClaim::withdraw() {
  if (options_.dry_run) return;
  const bool earlier_work_remains = earlier_ && !earlier_->finished && (resumes_ || !begun_);
  if (earlier_work_remains) return;
  std::error_code ignored;
  fs::remove_all(folder_.work(), ignored);
  if (begun_) fs::remove(folder_.manifest_file(), ignored);
}

}  // namespace guidesweep::cli
