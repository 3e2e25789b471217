#pragma once

#include <map>

#include "service/domain/alarms.hpp"
#include "service/domain/file_ledger.hpp"
#include "service/sources/frame_files.hpp"

namespace oresight {

/// What becomes of a watched file once its result is safe.
enum class AfterResult { keep, move, remove };
template <>
inline constexpr auto names_of<AfterResult> = spelled("keep", "move", "delete");

/// Knows which version of each watched file has been handed in: from the ledger, and for those still on
/// their way there, from memory. Only the watcher's thread calls it.
class Claims {
public:
    struct Ticket {
        Receipt receipt;
        VersionCheck is_meant;
    };

    Claims(FileLedger& ledger, AfterResult after, AlarmSwitch cleanup_alarm)
        : ledger_(ledger), after_(after), cleanup_alarm_(std::move(cleanup_alarm)) {}

    [[nodiscard]] std::optional<FileStamp> stamp_of(const WatchedFile& file);
    [[nodiscard]] bool is_in_flight(const WatchedFile& file) const { return in_flight(file) != nullptr; }
    [[nodiscard]] Ticket claim(const WatchedFile& file, const Path& path, FileStamp stamp);
    /// The same picture under a new stamp, as after `touch`.
    void restamp(const WatchedFile& file, FileStamp stamp);
    void forget(const WatchedFile& file);
    /// Moves or deletes a judged file that a crash left behind, if that is what should become of it.
    void tidy(const WatchedFile& file, const Path& path, FileStamp stamp);

private:
    class Claim;
    [[nodiscard]] std::shared_ptr<Claim> in_flight(const WatchedFile& file) const;
    [[nodiscard]] Receipt receipt_for(const std::shared_ptr<Claim>& claim, const WatchedFile& file);
    [[nodiscard]] std::function<void(Seq)> cleanup_of(const std::shared_ptr<Claim>& claim,
                                                      const Path& path) const;

    FileLedger& ledger_;
    AfterResult after_;
    AlarmSwitch cleanup_alarm_;
    std::map<WatchedFile, std::weak_ptr<Claim>> in_flight_;
    std::size_t next_sweep_at_ = 64;
};

}  // namespace oresight
