#pragma once

#include <deque>

#include "service/taught/classifier.hpp"
#include "service/teach/bucket.hpp"
#include "service/teach/labelme.hpp"
#include "service/teach/lesson.hpp"

namespace oresight::teach {

/// Strips are stacked to about so many rows, so that few pieces are cut.
inline constexpr int rows_of_a_sheet = 1024;

/// One picture to learn from: a pair, or some strips of a stream.
struct Sheet {
    const Bucket* bucket = nullptr;
    PairRange pairs;
    /// That of all its pieces, where it is from a bucket of one kind.
    std::optional<int> class_number;
    std::optional<Labels> labels;
    /// It is the `place`th of `places` in its recording.
    std::size_t place = 0;
    std::size_t places = 1;

    [[nodiscard]] bool is_empty() const { return labels ? labels->polygons.empty() : !class_number; }
    [[nodiscard]] std::string name() const { return bucket->name_of(pairs.first); }
    /// For a piece that lies that share of the way down. With too few sheets, a sheet is in several folds.
    [[nodiscard]] std::size_t fold(double down = 0) const {
        const double along = static_cast<double>(place) + (places < folds ? down : 0);
        return static_cast<std::size_t>(along * folds / static_cast<double>(places));
    }
};

struct ReadSheet {
    const Sheet* sheet = nullptr;
    Size frame;
    Each<Side, Rows<Swatch>> swatches;
};

/// A lesson's recordings and labels.
class Feed {
public:
    /// Both outlive it. Throws `Error`.
    Feed(const Lesson& lesson, const Listener& listener);
    Feed(const Feed&) = delete;
    Feed& operator=(const Feed&) = delete;

    /// With all that says how frames are read.
    [[nodiscard]] const Recipe& blank_recipe() const { return blank_; }
    [[nodiscard]] bool is_stream() const { return lesson_.is_stream; }
    [[nodiscard]] bool is_labelled() const { return !lesson_.labelled.empty(); }
    /// It then has no `classes`.
    [[nodiscard]] bool is_unlabelled() const { return !lesson_.unlabelled.empty(); }
    [[nodiscard]] Size frame_size() const { return frame_size_; }
    [[nodiscard]] const ClassNames& classes() const { return classes_; }
    /// -1 for one that is unmarked.
    [[nodiscard]] int class_of(const Polygon& polygon) const;
    [[nodiscard]] ClassSet accepted() const { return accepted_; }
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

    /// Those with pieces. The good ones come first.
    [[nodiscard]] std::span<const Bucket* const> buckets() const { return with_pieces_; }
    [[nodiscard]] const Bucket* empty_bucket() const {
        return lesson_.empty.empty() ? nullptr : &buckets_.back();
    }

    /// Up to `most` of each recording, the empty chute's too, evenly spread.
    [[nodiscard]] std::vector<const Sheet*> spread(std::size_t most) const;
    /// Calls `work` on several threads, with each sheet's place in `sheets`. Returns the faults, which it
    /// leaves out.
    std::vector<std::string> visit(std::span<const Sheet* const> sheets, int step,
                                   const std::function<void(std::size_t place, ReadSheet)>& work) const;

private:
    const Bucket& open(const Path& folder);
    void settle_decoding(const Recording& recording);
    void add_bucket(const Bucket& bucket, std::optional<int> class_number);
    void add_labelled(const Bucket& bucket);
    void settle_classes();

    const Lesson& lesson_;
    const Listener& listener_;
    Recipe blank_;
    Size frame_size_;
    std::deque<Bucket> buckets_;
    std::vector<const Bucket*> with_pieces_;
    /// For each recording.
    std::vector<std::vector<Sheet>> sheets_;
    ClassNames classes_;
    ClassSet accepted_;
    std::vector<std::string> notes_;
};

}  // namespace oresight::teach
