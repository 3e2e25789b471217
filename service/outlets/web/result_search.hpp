#pragma once

#include <limits>

#include "service/base/json.hpp"
#include "service/store/archive.hpp"
#include "service/store/journal_scan.hpp"

namespace oresight::web {

enum class Order { newest_first, oldest_first };

/// One lane's results, in the journal or in its archive. It gives up to `count` of those beyond `seq`, in
/// that order, and none only at the end.
using Shelf = std::function<std::vector<SharedRecord>(Seq seq, Order order, std::size_t count)>;

/// The reader outlives it.
Shelf shelf_of(JournalReader& journal, std::string lane);
Shelf shelf_of(std::shared_ptr<const Archive> archive, std::string lane);

/// Gives the next of the selected results, oldest first, and nothing at the end. A page may be empty.
using Pages = std::function<std::optional<std::vector<SharedRecord>>()>;

Pages pages_of(JournalReader& journal, Selection selection);
Pages pages_of(std::shared_ptr<const Archive> archive, Selection selection, Seq end);

struct Search {
    static constexpr Seq no_end = std::numeric_limits<Seq>::max();

    Selection selection;
    /// Only what lies between these is looked at.
    Seq after = 0;
    Seq before = no_end;
    Order order = Order::newest_first;
    std::size_t limit = 0;
    /// Counts take the place of the pieces.
    bool is_brief = false;
};

/// The reply of `/api/results`. It stops early where others would wait for too long, and says where to go on.
Json find_results(const Shelf& shelf, const Search& search);

/// The reply of `/api/archive`: all of it in groups, so few that one page can show them.
Json groups_in(const std::shared_ptr<const Archive>& archive);

}  // namespace oresight::web
