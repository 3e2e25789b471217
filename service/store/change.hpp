#pragma once

#include <span>

#include "service/domain/fate.hpp"
#include "service/domain/receipt.hpp"
#include "service/domain/record.hpp"
#include "service/domain/totals.hpp"

namespace oresight {

/// What a lane does with a pair once its result is published. The store only carries it.
struct Dues;

/// A lane, as the store sees it. It outlives its changes, and none of these calls may block.
class Recipient {
public:
    virtual ~Recipient() = default;
    [[nodiscard]] virtual const std::string& lane() const = 0;
    /// In the order of submission. `record` is null for a change that has none.
    virtual void note_published(const Record* record, Dues& dues) = 0;
    /// A power cut can no longer lose these marks, nor the result `seq` that they came with or after.
    virtual void note_durable(std::span<const FileMark> marks, Seq seq) = 0;
};

/// What must reach the journal in one transaction. An amendment of the ledger has no record, and nor have
/// fates.
struct Change {
    Recipient* recipient = nullptr;
    std::shared_ptr<Record> record;
    std::vector<FileMark> marks;
    std::shared_ptr<Dues> dues;
    /// The journal has this record already, with other `json`.
    bool is_correction = false;
    /// Of earlier results.
    std::vector<Fates> fates;

    /// Where its record or its fates count in the totals.
    struct Account {
        Minute minute;
        std::string recipe;
        /// As `Totals` takes it.
        double heft = 0;

        friend bool operator==(const Account&, const Account&) = default;
    };
    Account account;
    /// Of results and fates that were lost before they could be recorded.
    std::shared_ptr<const Totals> carried;

    [[nodiscard]] bool counts() const {
        return !is_correction && ((record && record->result) || !fates.empty() || carried);
    }
    void add_to(Totals& totals) const {
        if (record && record->result) totals.add(*record->result, account.heft);
        for (const Fates& own : fates) totals.add(own);
        if (carried) totals.add(*carried);
    }
};

}  // namespace oresight
