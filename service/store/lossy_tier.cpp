#include "service/store/lossy_tier.hpp"

#include <ranges>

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
    if (settings_.lossy_quota_bytes > 0)
        thread_ = std::jthread([this](const std::stop_token& stop) { work_ahead(stop); });
}

void LossyTier::take_leaving(const SavedPair& pair, bool has_time) try {
    if (settings_.lossy_quota_bytes == 0 || shelf_.has(pair.seq)) return;
    if (!has_time) throw Error("pairs come faster than they can be copied");
    copy(pair, plain_jpeg);
} catch (const std::exception& error) {
    note_loss(error.what());
}

void LossyTier::note_loss(std::string_view cause) {
    last_loss_ = Clock::now();
    alarm_.raise(fmt::format("old evidence goes without a lossy copy: {}", cause));
}

void LossyTier::work_ahead(const std::stop_token& stop) {
    IdleEncoder encoder(shelf_.folder());
    do {
        while (const auto pair = stop.stop_requested() ? std::nullopt : next_due()) {
            try {
                copy(*pair, [&](const ImageView& picture) { return encoder.encode(picture, stop); });
            } catch (const std::exception&) {
                continue;  // it gets a plain copy when it leaves, or else an alarm
            }
        }
    } while (growth_.wait_for(stop, std::chrono::hours(1)));
}

// Of the oldest quarter, the newest has the most time left.
std::optional<SavedPair> LossyTier::next_due() {
    const std::vector<Seq> due = exact_.seqs_beyond(settings_.quota_bytes / 4 * 3);
    if (!due.empty()) tried_.erase(tried_.begin(), tried_.lower_bound(due.front()));
    for (const Seq seq : std::views::reverse(due)) {
        if (!tried_.insert(seq).second || shelf_.has(seq)) continue;
        const auto pairs = exact_.before(seq + 1, 1);
        if (!pairs.empty()) return pairs.front();
    }
    return std::nullopt;
}

SharedRecipe LossyTier::recipe_at(const Path& file) {
    const std::scoped_lock lock(mutex_);
    if (last_recipe_.first != file) last_recipe_ = {file, std::make_shared<Recipe>(read_recipe(file).recipe)};
    return last_recipe_.second;
}

void LossyTier::copy(const SavedPair& pair, const Encode& encode) {
    const SharedRecipe recipe = recipe_at(pair.recipe);
    const std::string result = read_file(pair.result, PairShelf::largest_result);
    PairShelf::NewPair copy{pair.seq, pair.result.stem(), result};
    Each<Side, std::string> files;
    for (const Side side : both_sides) {
        if (pair.frames[side].empty()) continue;
        files[side] = read_file(pair.frames[side], max_payload_bytes);
        try {
            files[side] = marked_as_lossy(encode(
                decode({nullptr, bytes_of(files[side])}, recipe->decoding_for(side), allocate_pages).view));
            copy.frames[side].emplace(bytes_of(files[side]), ".jpg");
        } catch (const FrameError&) {
            // What could not be read is its fault's evidence, and stays as it came.
            copy.frames[side].emplace(bytes_of(files[side]), pair.frames[side].extension());
        }
    }

    const std::scoped_lock lock(mutex_);
    if (shelf_.has(pair.seq)) return;
    // It stops growing well before the disk is so full that exact evidence is dropped.
    const bool has_room =
        std::filesystem::space(exact_.folder()).available > 2 * settings_.reserve_bytes + copy.bytes();
    shelf_.add(copy, *recipe,
               std::min(settings_.lossy_quota_bytes, has_room ? UINTMAX_MAX : shelf_.used_bytes()));
    if (Clock::now() - last_loss_.load() > std::chrono::minutes(1)) alarm_.clear();
}

}  // namespace oresight
