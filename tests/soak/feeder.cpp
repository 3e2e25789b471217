#include "tests/soak/feeder.hpp"

#include "service/codec/decode.hpp"
#include "service/simulation/synthetic_camera.hpp"
#include "tests/support/reference.hpp"

namespace oresight::test {

Stock::Stock(Size size, const SharedModel& model) : pairs_(8) {
    const SyntheticCamera camera(size, 1);
    std::vector<std::uint8_t> pixels(size.pixels() * bytes_per_pixel);
    const ImageView view{pixels.data(), std::ptrdiff_t{size.width} * bytes_per_pixel, size};
    for (std::size_t trigger = 0; trigger < pairs_.size(); ++trigger) {
        for (const Side side : both_sides) {
            camera.draw(trigger, side, pixels);
            pairs_[trigger].files[side] = encode_bmp(view);
            pairs_[trigger].sum += reference({model, side, view}).sum;
        }
    }
}

void Feeder::feed(std::size_t pairs) {
    std::unique_lock lock(mutex_);
    while (awaited_.size() < pairs) awaited_.insert(++last_id_);
    for (bool is_first = true; !awaited_.empty(); is_first = false) {
        const bool is_socket = !source_.starts_with('/');
        const std::set<std::uint64_t> ids = is_first || is_socket ? awaited_ : std::set<std::uint64_t>();
        if (!is_first) sent_again_ += ids.size();
        if (std::exchange(connected_after_, restarts_) != restarts_) socket_.reset();
        lock.unlock();
        send(ids);
        lock.lock();
        if (!changed_.wait_for(lock, 2min,
                               [this] { return awaited_.empty() || restarts_ != connected_after_; })) {
            throw Error("pair {} from {} has no result", *awaited_.begin(), source_);
        }
    }
}

void Feeder::send(const std::set<std::uint64_t>& ids) {
    for (const std::uint64_t id : ids) {
        for (const Side side : both_sides) {
            if (source_.starts_with('/')) {
                write_file(Path(source_) / name_of(side) / fmt::format("{}.bmp", id), stock_.file(id, side));
                continue;
            }
            try {
                if (!socket_) socket_.emplace(source_);
                socket_->send_frame(header_for(id, side, {}), stock_.file(id, side));
            } catch (const Error&) {
                return;  // the daemon has been killed
            }
        }
    }
}

void Feeder::note_result(const Json& result) {
    const std::uint64_t id = std::stoull(result.value("frame", ""));
    EXPECT_EQ(result.value("sum", -1), stock_.sum(id)) << result;
    const std::scoped_lock lock(mutex_);
    EXPECT_EQ(awaited_.erase(id), 1) << "a second result: " << result;
    if (awaited_.empty()) changed_.notify_one();
}

void Feeder::note_restart() {
    const std::scoped_lock lock(mutex_);
    ++restarts_;
    changed_.notify_one();
}

}  // namespace oresight::test
