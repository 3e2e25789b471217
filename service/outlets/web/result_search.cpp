#include "service/outlets/web/result_search.hpp"

#include "service/outlets/web/pictures.hpp"

namespace oresight::web {
namespace {

/// Null where it has just made way for a newer one, or is damaged.
SharedRecord record_of(const SavedPair& saved, const std::string& lane) try {
    const Json result = result_of(saved);
    return std::make_shared<Record>(
        Record{.seq = saved.seq,
               .time = parse_iso(result.at("time")),
               .lane = lane,
               .frame = result.at("frame"),
               .json = to_line(result),
               .decision = named<Decision>(result.at("decision").get<std::string>()).value()});
} catch (const std::exception&) {
    return nullptr;
}

Json listed(const Record& record, bool is_brief) {
    Json result = Json::parse(record.json);
    if (!is_brief || !result.contains("pieces") || result["pieces"].size() < 2) return result;
    const Json& pieces = result["pieces"];
    const auto accepted =
        std::ranges::count_if(pieces, [](const Json& piece) { return piece.at("decision") == "accept"; });
    result["piece_counts"] = Json{{"accept", accepted}, {"reject", std::ssize(pieces) - accepted}};
    result.erase("pieces");
    return result;
}

}  // namespace

Shelf shelf_of(JournalReader& journal, std::string lane) {
    return [&journal, lane = std::move(lane)](Seq seq, Order order, std::size_t count) {
        return order == Order::newest_first ? journal.before(lane, seq, count)
                                            : journal.after(lane, seq, count);
    };
}

Shelf shelf_of(std::shared_ptr<const Archive> archive, std::string lane) {
    return [archive = std::move(archive), lane = std::move(lane)](Seq seq, Order order, std::size_t count) {
        // Each is a file to read.
        count = std::min<std::size_t>(count, 50);
        std::vector<SharedRecord> records;
        while (records.empty()) {
            const auto page =
                order == Order::newest_first ? archive->before(seq, count) : archive->after(seq, count);
            if (page.empty()) break;
            for (const SavedPair& saved : page) {
                if (SharedRecord record = record_of(saved, lane)) records.push_back(std::move(record));
            }
            seq = page.back().seq;
        }
        return records;
    };
}

Pages pages_of(JournalReader& journal, Selection selection) {
    return [scan = JournalScan(journal, std::move(selection))]() mutable {
        auto page = scan.next();
        return page ? std::optional(std::move(page->records)) : std::nullopt;
    };
}

Pages pages_of(std::shared_ptr<const Archive> archive, Selection selection, Seq end) {
    Shelf shelf = shelf_of(std::move(archive), selection.lane);
    return [shelf = std::move(shelf), selection = std::move(selection), end,
            last = Seq{0}]() mutable -> Pages::result_type {
        auto records = last < end ? shelf(last, Order::oldest_first, 1000) : std::vector<SharedRecord>();
        if (records.empty()) return std::nullopt;
        last = records.back()->seq;
        std::erase_if(records, [&](const SharedRecord& record) { return !selection.matches(*record); });
        return records;
    };
}

Json find_results(const Shelf& shelf, const Search& search) {
    constexpr std::size_t most_searched = 20'000;
    // A few may only show that the clock was set back.
    constexpr std::size_t most_too_old = 1000;
    std::size_t too_old = 0;
    const Clock::time_point give_up = Clock::now() + std::chrono::seconds(2);
    const bool goes_back = search.order == Order::newest_first;
    Seq cursor = goes_back ? search.before : search.after;
    Seq newest = search.after;
    Json found = Json::array();
    const auto reply = [&](bool is_at_end) {
        return Json{{"results", std::move(found)},
                    {goes_back ? "before" : "after", is_at_end ? Json() : Json(cursor)},
                    {"newest", newest}};
    };
    for (std::size_t searched = 0; searched < most_searched && Clock::now() < give_up;) {
        // One more shows whether the list goes on.
        const auto page = shelf(cursor, search.order,
                                searched == 0 ? search.limit + 1 : std::min<std::size_t>(searched, 1000));
        if (page.empty()) return reply(true);
        for (const SharedRecord& record : page) {
            if (record->seq <= search.after || record->seq >= search.before) return reply(true);
            too_old = goes_back && record->time < search.selection.from ? too_old + 1 : 0;
            if (too_old > most_too_old) return reply(true);
            if (found.size() == search.limit) return reply(false);
            if (search.selection.matches(*record)) found.push_back(listed(*record, search.is_brief));
            cursor = record->seq;
            newest = std::max(newest, cursor);
            ++searched;
        }
    }
    return reply(false);
}

Json groups_in(const std::shared_ptr<const Archive>& archive) {
    const std::vector<Seq> seqs = archive->seqs();
    const std::size_t size = std::clamp<std::size_t>(seqs.size() / 150, 50, 1000);
    const Shelf shelf = shelf_of(archive, "");
    Json groups = Json::array();
    for (std::size_t end = seqs.size(); end > 0;) {
        const std::size_t count = std::min(size, end);
        const Seq before = seqs[end - 1] + 1;
        end -= count;
        const auto newest = shelf(before, Order::newest_first, 1);
        const auto oldest = shelf(seqs[end] - 1, Order::oldest_first, 1);
        if (newest.empty() || oldest.empty()) continue;
        groups.push_back({{"before", before},
                          {"count", count},
                          {"from", to_iso(oldest.front()->time)},
                          {"to", to_iso(newest.front()->time)}});
    }
    return {{"pairs", seqs.size()}, {"groups", groups}};
}

}  // namespace oresight::web
