#pragma once

#include <map>

#include "service/domain/fate.hpp"

namespace oresight {

using Minute = std::chrono::sys_time<std::chrono::minutes>;

/// What is summed. Each but `suspect` and `ready_ms` is kept by a name: a decision, a class, a fate or a
/// cause.
enum class Sum { results, suspect, accepted, rejected, milligrams, shots, plc, ready_ms, not_ready_ms };
template <>
inline constexpr auto names_of<Sum> =
    spelled("results", "suspect", "accepted", "rejected", "mg", "shots", "plc", "ready_ms", "not_ready_ms");

/// What a lane did over some time.
class Totals {
public:
    using ByName = std::map<std::string, std::int64_t, std::less<>>;

    /// Takes what `text` gave. Throws for anything else.
    static Totals from_text(std::string_view text);
    [[nodiscard]] std::string text() const;

    void add(Sum sum, std::string_view name, std::int64_t amount);
    /// A piece weighs `heft` milligrams times its cells to the power of 1.5.
    void add(const Result& result, double heft);
    void add(const Fates& fates);
    void add(const Totals& other);

    [[nodiscard]] const ByName& by_name(Sum sum) const { return sums_[sum]; }
    [[nodiscard]] std::int64_t of(Sum sum, std::string_view name) const;
    [[nodiscard]] std::int64_t of(Sum sum) const;

    friend bool operator==(const Totals&, const Totals&) = default;

private:
    Each<Sum, ByName> sums_;
};

struct TotalsKey {
    Minute minute;
    std::string lane;
    std::string recipe;

    friend auto operator<=>(const TotalsKey&, const TotalsKey&) = default;
};

/// A key may have several, which add up.
struct TotalsRow {
    TotalsKey key;
    /// A later row with the same key and batch takes this one's place.
    std::int64_t batch = 0;
    Totals totals;
};

/// A classifier's class, or else the colour class with the most pixels. Empty where it has neither.
std::string_view kind_of(const Verdict& verdict, const Piece& piece);

/// The cells that a piece really covers. A colour rule's solid cells lie within its outline by half a cell.
double cells_covered(const Piece& piece, bool is_classified);

}  // namespace oresight
