#include "service/sources/folder/claims.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <condition_variable>

namespace oresight {
namespace {

/// Into done/front or done/back. A name that is taken gets the result's `seq` added.
bool move_to_done(const Path& path, Seq seq) {
    const Path folder = path.parent_path().parent_path() / "done" / path.parent_path().filename();
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    Path target = folder / path.filename();
    for (; std::filesystem::exists(target, ignored); ++seq) {
        target = folder / fmt::format("{}~{}{}", path.stem().string(), seq, path.extension().string());
    }
    return std::rename(path.c_str(), target.c_str()) == 0;
}

}  // namespace

/// The version of a file that is being judged. The watcher, a worker and the journal share it.
class Claims::Claim {
public:
    explicit Claim(FileStamp stamp) : stamp_(stamp) {}

    [[nodiscard]] FileStamp stamp() const {
        const std::scoped_lock lock(mutex_);
        return stamp_;
    }
    [[nodiscard]] FileStamp stamp_for_ledger() {
        const std::scoped_lock lock(mutex_);
        is_in_ledger_ = true;
        return stamp_;
    }
    /// False where the ledger has already taken the old stamp.
    bool restamp(FileStamp stamp) {
        const std::scoped_lock lock(mutex_);
        stamp_ = stamp;
        restamped_.notify_all();
        return !is_in_ledger_;
    }
    /// Some programs set a file's time after closing it. Only the watcher can tell that from a new picture,
    /// so it gets a moment to.
    [[nodiscard]] bool covers(const FileStatus& status) {
        std::unique_lock lock(mutex_);
        const auto is_same = [&] { return stamp_.identity == status.stamp.identity; };
        restamped_.wait_for(lock, Milliseconds(100), [&] { return is_superseded_ || is_same(); });
        return is_same();
    }
    /// A newer version of the file has its own claim.
    void supersede() {
        const std::scoped_lock lock(mutex_);
        is_superseded_ = true;
        restamped_.notify_all();
    }

private:
    mutable std::mutex mutex_;
    std::condition_variable restamped_;
    FileStamp stamp_;
    bool is_in_ledger_ = false;
    bool is_superseded_ = false;
};

std::shared_ptr<Claims::Claim> Claims::in_flight(const WatchedFile& file) const {
    const auto found = in_flight_.find(file);
    return found == in_flight_.end() ? nullptr : found->second.lock();
}

std::optional<FileStamp> Claims::stamp_of(const WatchedFile& file) {
    const auto claim = in_flight(file);
    return claim ? claim->stamp() : ledger_.find(file);
}

Receipt Claims::receipt_for(const std::shared_ptr<Claim>& claim, const WatchedFile& file) {
    if (in_flight_.size() >= next_sweep_at_) {
        std::erase_if(in_flight_, [](const auto& entry) { return entry.second.expired(); });
        next_sweep_at_ = 2 * in_flight_.size() + 64;
    }
    in_flight_[file] = claim;
    return {.mark = [claim, file] { return FileMark{file, claim->stamp_for_ledger()}; }};
}

std::function<void(Seq)> Claims::cleanup_of(const std::shared_ptr<Claim>& claim, const Path& path) const {
    if (after_ == AfterResult::keep) return {};
    return [claim, path, after = after_, alarm = cleanup_alarm_](Seq seq) {
        // The next batch may already have put another picture under this name.
        const auto status = status_of(path);
        if (!status || status->stamp.identity != claim->stamp().identity) return;
        if (after == AfterResult::move ? move_to_done(path, seq) : unlink(path.c_str()) == 0) {
            alarm.clear();
        } else {
            alarm.raise(fmt::format("cannot {} {}: {}", name_of(after), path.string(), last_error()));
        }
    };
}

Claims::Ticket Claims::claim(const WatchedFile& file, const Path& path, FileStamp stamp) {
    if (const auto older = in_flight(file)) older->supersede();
    const auto claim = std::make_shared<Claim>(stamp);
    Receipt receipt = receipt_for(claim, file);
    receipt.on_durable = cleanup_of(claim, path);
    return {std::move(receipt), [claim](const FileStatus& status) { return claim->covers(status); }};
}

void Claims::restamp(const WatchedFile& file, FileStamp stamp) {
    const auto known = stamp_of(file);
    if (!known || known == stamp) return;
    const auto claim = in_flight(file);
    if (claim && claim->restamp(stamp)) return;
    ledger_.amend(receipt_for(claim ? claim : std::make_shared<Claim>(stamp), file));
}

void Claims::forget(const WatchedFile& file) {
    ledger_.amend({.mark = [file] { return FileMark{file, std::nullopt}; }});
}

void Claims::tidy(const WatchedFile& file, const Path& path, FileStamp stamp) {
    if (after_ != AfterResult::keep && !in_flight(file)) ledger_.amend(claim(file, path, stamp).receipt);
}

}  // namespace oresight
