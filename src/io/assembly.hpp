#pragma once

#include "io/formats/formats.hpp"

// The steps from the contents of files to one Dataset.
namespace guidesweep::io {

/// Makes names unique, and puts the features in order: genes, guides, hashtags.
Dataset arrange(Contents contents, const std::string& name);

/// For each path, the shortest telling name: its stem, or the folder in which it differs from the others.
std::vector<std::string> lane_names(const std::vector<std::filesystem::path>& files);

enum class KeepGenes { of_all_lanes, of_any_lane };

/// One lane's cells after another's, with features matched by name. If any two lanes share a cell name, every
/// cell's name starts with its lane's.
Dataset merge_lanes(std::vector<Dataset> lanes, const std::vector<std::string>& names, KeepGenes keep);

/// Files in the SSAE authors' layout, each a target with its controls. Files that have the very same controls
/// form a condition, which keeps one copy of them.
Dataset merge_comparisons(std::vector<Dataset> files, const std::vector<std::string>& names);

/// Adds the columns of `table`, matching its first column with the cells' names.
void join_cell_table(Dataset& dataset, const data::Table& table);

void read_guide_table(Dataset& dataset, const std::filesystem::path& file);
void read_hashtag_table(Dataset& dataset, const std::filesystem::path& file);

}  // namespace guidesweep::io
