#include "service/sources/folder/judged_files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "service/sources/frame_layout.hpp"

namespace oresight {
namespace {

/// To the same path under done/. A name that is taken gets the result's `seq` added.
bool move_to_done(const Path& root, const Path& path, Seq seq) {
    const Path folder = root / done_folder / path.lexically_relative(root).parent_path();
    std::error_code ignored;
    std::filesystem::create_directories(folder, ignored);
    Path target = folder / path.filename();
    for (; std::filesystem::exists(target, ignored); ++seq) {
        target = folder / fmt::format("{}~{}{}", path.stem().string(), seq, path.extension().string());
    }
    return std::rename(path.c_str(), target.c_str()) == 0;
}

}  // namespace

JudgedFiles::JudgedFiles(std::unique_ptr<FileLedger> ledger, Path root, AfterResult after,
                         AlarmSwitch cleanup_alarm, Progress& progress)
    : ledger_(std::move(ledger)),
      root_(std::move(root)),
      after_(after),
      cleanup_alarm_(std::move(cleanup_alarm)),
      progress_(progress) {
    if (after == AfterResult::keep) return;
    tidying_ = std::jthread([this](const std::stop_token& stop) {
        while (const auto chore = chores_.pop(stop)) tidy(*chore);
    });
}

std::optional<FileStamp> JudgedFiles::recall(const WatchedFile& file) const {
    const std::scoped_lock lock(mutex_);
    const auto found = claims_.find(file);
    return found == claims_.end() ? std::nullopt : std::optional(found->second.stamp);
}

std::optional<FileStamp> JudgedFiles::find(const WatchedFile& file) {
    const auto recent = recall(file);
    return recent ? recent : ledger_->find(file);
}

FileMark JudgedFiles::claim(const WatchedFile& file, Path path, FileStamp stamp) {
    const std::scoped_lock lock(mutex_);
    claims_[file] = {stamp, std::move(path)};
    return {file, stamp};
}

void JudgedFiles::reclaim(const WatchedFile& file, Path path, FileStamp stamp) {
    std::unique_lock lock(mutex_);
    // The ledger must not hear of a file before its result.
    if (const auto known = claims_.find(file); known != claims_.end() && !known->second.is_durable) return;
    lock.unlock();
    if (after_ != AfterResult::keep || find(file) != stamp) {
        ledger_->amend(claim(file, std::move(path), stamp));
    }
}

void JudgedFiles::forget(const WatchedFile& file) {
    std::unique_lock lock(mutex_);
    claims_.erase(file);
    lock.unlock();
    ledger_->amend({file, std::nullopt});
}

void JudgedFiles::note_durable(std::span<const FileMark> marks, Seq seq) {
    constexpr std::size_t most_recalled = 8192;
    const std::scoped_lock lock(mutex_);
    for (const auto& [file, stamp] : marks) {
        const auto known = claims_.find(file);
        if (known == claims_.end() || known->second.stamp != stamp) continue;
        known->second.is_durable = true;
        if (Path path = std::exchange(known->second.path, {}); after_ != AfterResult::keep) {
            chores_.push({file, *stamp, std::move(path), seq});
        }
        durable_.push_back(file);
    }
    for (; durable_.size() > most_recalled; durable_.pop_front()) {
        const auto oldest = claims_.find(durable_.front());
        if (oldest != claims_.end() && oldest->second.is_durable) claims_.erase(oldest);
    }
}

void JudgedFiles::tidy(const Chore& chore) {
    const Progress::Step step(progress_);
    // The next batch may already have put another picture under this name.
    const auto status = status_of(chore.path);
    if (!status || recall(chore.file).value_or(chore.stamp) != chore.stamp) return;
    if (!status->is_version(chore.stamp) && !has_content(open_to_read(chore.path), *status, chore.stamp)) {
        return;
    }
    if (after_ == AfterResult::move ? move_to_done(root_, chore.path, chore.seq)
                                    : unlink(chore.path.c_str()) == 0) {
        cleanup_alarm_.clear();
    } else {
        cleanup_alarm_.raise(
            fmt::format("cannot {} {}: {}", name_of(after_), chore.path.string(), last_error()));
    }
}

}  // namespace oresight
