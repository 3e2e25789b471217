#include "service/outlets/modbus/registers.hpp"

#include <cmath>

namespace oresight::modbus {
namespace {

class BlockWriter {
public:
    explicit BlockWriter(WordOrder order) : order_(order) {}

    /// Keeps as many of the value's lowest bits as fit.
    template <typename Number>
    void put(std::size_t address, Number number, std::size_t words = 1) {
        auto value = static_cast<std::uint64_t>(number);
        for (std::size_t word = 0; word < words; ++word, value >>= 16U) {
            block_.at(address + (order_ == WordOrder::low_first ? word : words - 1 - word)) =
                static_cast<std::uint16_t>(value);
        }
    }
    [[nodiscard]] const Block& block() const { return block_; }

private:
    WordOrder order_;
    Block block_{};
};

void put_offer(const eject::Handshake::Offer& offer, BlockWriter& out) {
    const Result& result = offer.result;
    const auto trigger = result.publication->trigger;
    out.put(4, true);
    out.put(5, offer.ticket);
    out.put(6, offer.ejects);
    out.put(7, static_cast<int>(result.decision()) + 1);
    out.put(8, offer.is_late);
    out.put(9, !result.suspect.empty());
    out.put(10, result.fault() != nullptr ? static_cast<int>(result.fault()->code) + 1 : 0);
    out.put(11, trigger.has_value());
    out.put(12, trigger.value_or(0), 4);
    out.put(16, result.publication->seq, 4);
    out.put(20, std::min<std::int64_t>(offer.age.count(), INT32_MAX), 2);
    if (const Verdict* verdict = result.verdict()) {
        out.put(22, verdict->sum(), 2);
        out.put(24, verdict->sum_front, 2);
        out.put(26, verdict->sum_back, 2);
        out.put(28, verdict->area, 2);
        out.put(30, verdict->span, 2);
        out.put(32, std::min(std::round(verdict->grade * 1e6), double{INT32_MAX}), 2);
    }
}

void put_pieces(std::span<const Piece> pieces, std::size_t skipped, BlockWriter& out) {
    constexpr std::size_t first_address = 64;
    constexpr std::size_t words_a_piece = 5;
    constexpr std::size_t pieces_shown = 6;
    out.put(54, pieces.size());
    out.put(55, std::ranges::count(pieces, Decision::accept, &Piece::decision));
    out.put(56, std::ranges::count(pieces, Decision::reject, &Piece::decision));
    for (std::size_t place = 0; place < pieces_shown && skipped + place < pieces.size(); ++place) {
        const Piece& piece = pieces[skipped + place];
        std::size_t address = first_address + place * words_a_piece;
        for (const int value :
             {static_cast<int>(piece.decision) + 1, piece.x, piece.y, piece.width, piece.height}) {
            out.put(address++, value);
        }
    }
}

}  // namespace

Block block_of(const LaneStatus& lane, const eject::Handshake::View& view, std::uint16_t heartbeat,
               std::uint16_t skipped_pieces, WordOrder order) {
    BlockWriter out(order);
    out.put(0, lane.obstacle.empty());
    out.put(1, heartbeat);
    out.put(2, lane.has_alarm);
    out.put(3, view.has_overrun);
    if (view.offer) put_offer(*view.offer, out);
    out.put(34, view.waiting);
    out.put(35, lane.recipe_number);
    out.put(36, view.tally.pairs(), 2);
    out.put(38, view.tally.decisions[Decision::accept], 2);
    out.put(40, view.tally.decisions[Decision::reject], 2);
    out.put(42, view.tally.decisions[Decision::empty], 2);
    out.put(44, view.tally.decisions[Decision::fault], 2);
    out.put(46, view.tally.late, 2);
    out.put(48, view.tally.suspect, 2);
    out.put(50, view.losses.missed, 2);
    out.put(52, view.losses.read_late, 2);
    if (view.offer && view.offer->result.verdict() != nullptr) {
        put_pieces(view.offer->result.verdict()->listed_pieces(), skipped_pieces, out);
    }
    out.put(58, view.tally.decisions[Decision::mixed], 2);
    if (lane.nozzles) out.put(set_speed, std::lround(1000 * lane.nozzles->speed_m_s));
    out.put(skip_pieces, skipped_pieces);
    return out.block();
}

}  // namespace oresight::modbus
