#pragma once

#include "service/base/budget.hpp"
#include "service/base/guarded.hpp"
#include "service/daemon/account_book.hpp"
#include "service/daemon/config.hpp"
#include "service/daemon/lane_nozzles.hpp"
#include "service/daemon/pair_keeper.hpp"
#include "service/eject/handshake.hpp"
#include "service/pipeline/age_watch.hpp"
#include "service/pipeline/pair.hpp"
#include "service/sources/folder/judged_files.hpp"
#include "service/sources/socket/answers.hpp"
#include "service/store/recorder.hpp"

namespace oresight {

/// The fork in one lane's path. A result gets its `seq` and goes to the ejector at once, through memory
/// alone. All else follows once the journal has it: its senders' answers, its evidence, and the tidying of
/// its files.
class Dispatcher final : public Recipient {
public:
    /// Its calls on a watched folder are steps of `folder_calls`.
    Dispatcher(const LaneConfig& lane, const Config& config, Recorder& recorder, Alarms& alarms,
               Progress& folder_calls);

    /// The lane calls it, one thread at a time. It never blocks.
    void dispatch(Pair& pair, std::optional<Result> result);
    /// Keeps a flood on this lane from queueing in front of other lanes' results. A lane with a PLC or
    /// nozzles never waits.
    void wait_for_room() const;
    /// Has the journal note what the ejectors have done since the last call.
    void record_fates(Clock::time_point now);
    /// The same for all that is still open. Call it once the PLC's port has closed.
    void record_last_fates();
    /// Waits for the evidence that is still to be saved, and the files that are still to be moved or deleted.
    /// Call it once the recorder has closed.
    void finish();

    // Any thread may call these.
    [[nodiscard]] const std::string& lane() const override { return lane_; }
    [[nodiscard]] eject::Handshake& handshake() { return handshake_.value(); }
    /// Null where the lane has none.
    [[nodiscard]] LaneNozzles* nozzles() const { return nozzles_.get(); }
    [[nodiscard]] JudgedFiles& judged_files() { return judged_files_.value(); }
    [[nodiscard]] std::shared_ptr<const Archive> archive() const { return keeper_.archive(); }
    [[nodiscard]] std::vector<KeptPair> preview() const { return keeper_.preview(); }

private:
    void note_published(const Record* record, Dues& dues) override;
    void note_durable(std::span<const FileMark> marks, Seq seq) override;

    [[nodiscard]] std::shared_ptr<Record> record_of(const Pair& pair, Result result, Clock::time_point now);
    void log_fault(const Result& result, Clock::time_point now);

    const std::string lane_;
    const std::optional<Milliseconds> time_limit_;
    const Geometry geometry_;
    Recorder& recorder_;
    AccountBook accounts_;
    std::optional<eject::Handshake> handshake_;
    const std::unique_ptr<LaneNozzles> nozzles_;
    const Budget unpublished_{{.frames = 256}};
    AgeWatch ages_;
    Clock::time_point log_window_start_;
    int faults_in_log_window_ = 0;

    Answers answers_;
    PairKeeper keeper_;
    std::optional<JudgedFiles> judged_files_;
};

}  // namespace oresight
