#include "service/store/journal_scan.hpp"

#include "service/base/text.hpp"

namespace oresight {

void Selection::set_times(const std::string& from_text, const std::string& to_text) {
    if (!from_text.empty()) from = parse_iso(from_text);
    if (!to_text.empty()) to = parse_iso(to_text);
    if (from >= to) throw Error("'from' must be before 'to'");
}

bool Selection::matches(const Record& record) const {
    return record.time >= from && record.time < to && (lane.empty() || record.lane == lane) &&
           (frame_part.empty() || lower_case(record.frame).find(frame_part) != std::string::npos) &&
           (!decision || record.decision == decision);
}

JournalScan::JournalScan(JournalReader& journal, Selection selection)
    : journal_(journal), selection_(std::move(selection)) {
    if (const SharedRecord newest = journal.newest(std::nullopt, std::nullopt)) end_ = newest->seq;
}

// The wall clock can step, so every result is looked at.
std::optional<JournalScan::Page> JournalScan::next() {
    if (last_seq_ >= end_) return std::nullopt;
    const auto records = journal_.after(last_seq_, 1024);
    if (records.empty()) return std::nullopt;
    Page page;
    for (const SharedRecord& record : records) {
        if (record->previous > last_seq_ && record->time > selection_.from && last_time_ < selection_.to) {
            page.gaps.emplace_back(last_seq_ + 1, record->previous);
        }
        last_seq_ = record->seq;
        last_time_ = record->time;
        if (selection_.matches(*record)) page.records.push_back(record);
    }
    return page;
}

}  // namespace oresight
