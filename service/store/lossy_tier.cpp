#include "service/store/lossy_tier.hpp"

#include "kernels/host.hpp"
#include "service/codec/lossy_mark.hpp"
#include "service/codec/matrix.hpp"
#include "service/recipe/recipe_reader.hpp"
#include "service/store/idle_encoder.hpp"

namespace oresight {
namespace {

std::string plain_jpeg(const ImageView& picture) {
    return encode(".jpg", to_matrix(picture));
}

}  // namespace

void LossyTier::start() {
    shelf_.take_stock(alarm_);
    growth_.give();
    if (settings_.lossy_quota_bytes > 0) {
        thread_ = std::jthread([this](const std::stop_token& stop) { work_ahead(stop); });
    }
}

void LossyTier::take_leaving(const SavedPair& pair, bool has_time) try {
    if (settings_.lossy_quota_bytes == 0 || shelf_.has(pair.seq)) return;
    if (!has_time) throw Error("pairs come faster than they can be copied");
    copy(pair, leaving_recipe_.of(pair), plain_jpeg);
} catch (const std::exception& error) {
    alarm_.raise(fmt::format("old evidence goes without a lossy copy: {}", error.what()), Clock::now());
}

void LossyTier::work_ahead(const std::stop_token& stop) {
    IdleEncoder encoder(shelf_.folder());
    LastRecipe recipe;
    std::vector<Seq> due;
    Seq newest_due = 0;
    // Copies that are made ahead must not push out those of pairs that have left.
    const std::uintmax_t ahead = std::min(settings_.quota_bytes / 4, 2 * settings_.lossy_quota_bytes);
    // Of the pairs that are due, the newest has the most time left.
    while (due.empty() ? growth_.wait_for(stop, std::chrono::hours(1)) : !stop.stop_requested()) {
        std::ranges::copy(exact_.seqs_beyond(settings_.quota_bytes - ahead, newest_due),
                          std::back_inserter(due));
        if (due.empty()) continue;
        newest_due = std::max(newest_due, due.back());
        const Seq seq = due.back();
        due.pop_back();
        const auto pairs = exact_.before(seq + 1, 1);
        if (pairs.empty() || !encoder.is_willing() || !has_room()) {
            due.clear();
        } else if (!shelf_.has(seq)) {
            try {
                copy(pairs.front(), recipe.of(pairs.front()),
                     [&](const ImageView& picture) { return encoder.encode(picture, stop); });
            } catch (const std::exception&) {
                continue;  // it gets a plain copy when it leaves, or else an alarm
            }
        }
        const auto oldest = exact_.after(0, 1);
        if (!oldest.empty()) due.erase(due.begin(), std::ranges::lower_bound(due, oldest.front().seq));
    }
}

const Recipe& LossyTier::LastRecipe::of(const SavedPair& pair) {
    if (file_ != pair.recipe) recipe_ = read_recipe(pair.recipe).recipe;
    file_ = pair.recipe;
    return recipe_;
}

// It stops growing well before the disk is so full that exact evidence is dropped.
bool LossyTier::has_room() const {
    std::error_code unknown;
    return std::filesystem::space(exact_.folder(), unknown).available > 2 * settings_.reserve_bytes;
}

void LossyTier::copy(const SavedPair& pair, const Recipe& recipe, const Encode& encode) {
    const std::string result = read_file(pair.result, PairShelf::largest_result);
    PairShelf::NewPair copy{pair.seq, pair.result.stem(), result};
    Each<Side, std::string> files;
    for (const Side side : both_sides) {
        if (pair.frames[side].empty()) continue;
        files[side] = read_file(pair.frames[side], max_payload_bytes);
        try {
            files[side] = marked_as_lossy(encode(
                decode({nullptr, bytes_of(files[side])}, recipe.decoding_for(side), allocate_pages).view));
            copy.frames[side].emplace(bytes_of(files[side]), ".jpg");
        } catch (const FrameError&) {
            // What could not be read is its fault's evidence, and stays as it came.
            copy.frames[side].emplace(bytes_of(files[side]), pair.frames[side].extension());
        }
    }

    const std::scoped_lock lock(mutex_);
    if (shelf_.has(pair.seq)) return;
    if (has_room()) {
        bytes_when_full_.reset();
    } else if (!bytes_when_full_) {
        bytes_when_full_ = shelf_.used_bytes();
    }
    if (bytes_when_full_ == 0) throw Error("less than twice the reserve is free on the disk");
    shelf_.add(copy, recipe, std::min(settings_.lossy_quota_bytes, bytes_when_full_.value_or(UINTMAX_MAX)));
    alarm_.end_if_old(Clock::now());
}

}  // namespace oresight
