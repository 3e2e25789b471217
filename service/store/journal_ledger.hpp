#pragma once

#include <functional>

#include "service/domain/alarms.hpp"
#include "service/domain/file_ledger.hpp"
#include "service/store/journal_reader.hpp"

namespace oresight {

/// One lane's judged files, as the journal holds them.
class JournalLedger final : public FileLedger {
public:
    JournalLedger(const Path& state, std::string lane, std::function<void(FileMark)> commit,
                  AlarmSwitch damage_alarm)
        : reader_(state),
          lane_(std::move(lane)),
          commit_(std::move(commit)),
          damage_alarm_(std::move(damage_alarm)) {}

    std::optional<FileStamp> find(const WatchedFile& file) override {
        return unless_damaged([&] { return reader_.stamp_of(lane_, file); });
    }
    std::vector<WatchedFile> after(const WatchedFile& file) override {
        return unless_damaged([&] { return reader_.files_after(lane_, file); });
    }
    [[nodiscard]] bool is_damaged() const override { return is_damaged_; }
    void amend(FileMark mark) override { commit_(std::move(mark)); }

private:
    template <typename Read>
    std::invoke_result_t<Read> unless_damaged(Read read) {
        try {
            if (!is_damaged_) return read();
        } catch (const JournalDamaged& error) {
            is_damaged_ = true;
            damage_alarm_.raise(
                fmt::format("{}; until then, only files that inotify announces are judged", error.what()));
        }
        return {};
    }

    JournalReader reader_;
    std::string lane_;
    std::function<void(FileMark)> commit_;
    AlarmSwitch damage_alarm_;
    bool is_damaged_ = false;
};

}  // namespace oresight
