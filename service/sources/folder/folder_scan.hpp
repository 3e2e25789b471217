#pragma once

#include <filesystem>

#include "service/sources/folder/folder_events.hpp"
#include "service/sources/folder/judged_files.hpp"

namespace oresight {

/// Finds the files that have not been judged, a few entries at a time, so that live frames go first and a
/// million judged files take no memory. It also drops the ledger's entries for files that are gone.
class FolderScan {
public:
    FolderScan(const FolderEvents& folders, JudgedFiles& judged, bool sweeps_ledger);

    [[nodiscard]] bool is_listing() const { return side_.has_value(); }
    void list_some();

    /// Once the listing is over: the files of the next id in natural order, or none at the end.
    std::span<const WatchedFile> next_group();

    /// False once the ledger has been gone through.
    bool sweep_some();

private:
    void open(Side side);

    const FolderEvents& folders_;
    JudgedFiles& judged_;
    std::optional<Side> side_;
    std::filesystem::directory_iterator entry_;
    bool saw_frames_ = false;
    std::vector<WatchedFile> unjudged_;
    std::size_t handed_out_ = 0;
    std::optional<WatchedFile> swept_to_;
};

}  // namespace oresight
