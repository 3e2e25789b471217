#pragma once

#include "service/store/change.hpp"

namespace oresight::test {

/// A lane that is owed nothing.
class MainLane final : public Recipient {
public:
    [[nodiscard]] const std::string& lane() const override { return name_; }
    void note_published(const Record* /*record*/, Dues& /*dues*/) override {}
    void note_durable(std::span<const FileMark> /*marks*/, Seq /*seq*/) override {}

private:
    std::string name_ = "main";
};

}  // namespace oresight::test
