#include "kernels/cpu/helper_pool.hpp"

#include <gtest/gtest.h>

#include <system_error>

namespace oresight::cpu {
namespace {

TEST(HelperPool, StopsItsHelpersWhenAThreadCannotStart) {
    int started = 0;
    std::atomic<int> ended = 0;
    const auto start_only_three = [&](HelperPool::ThreadBody body) {
        if (++started > 3) throw std::system_error(EAGAIN, std::generic_category());
        return std::jthread([&ended, body = std::move(body)](const std::stop_token& stop) {
            body(stop);
            ++ended;
        });
    };
    EXPECT_THROW(HelperPool(8, start_only_three), std::system_error);
    EXPECT_EQ(ended, 3);
}

}  // namespace
}  // namespace oresight::cpu
