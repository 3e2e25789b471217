#pragma once

#include "service/sources/folder/folder_events.hpp"
#include "service/sources/folder/judged_files.hpp"
#include "service/sources/folder/name_watch.hpp"

namespace oresight {

/// Finds the files that have not been judged, a few entries at a time, so that live frames go first and a
/// million judged files take no memory. It also drops the ledger's entries for files that are gone.
class FolderScan {
public:
    FolderScan(const FolderEvents& folders, JudgedFiles& judged, NameWatch& names, bool sweeps_ledger);

    [[nodiscard]] bool is_listing() const { return is_listing_; }
    void list_some();

    /// Once the listing is over: the files of the next id in natural order, or none at the end.
    std::vector<WatchedFile> next_group();

    /// False once the ledger has been gone through.
    bool sweep_some();

private:
    const FolderEvents& folders_;
    JudgedFiles& judged_;
    NameWatch& names_;
    FrameWalk walk_;
    bool is_listing_ = true;
    std::size_t stray_count_ = 0;
    std::vector<std::string> strays_;
    bool saw_frames_ = false;
    /// With their ids.
    std::vector<std::pair<std::string, WatchedFile>> unjudged_;
    std::size_t handed_out_ = 0;
    std::optional<WatchedFile> swept_to_;
};

}  // namespace oresight
