// Prints the best that this machine can do. It is C++ so that `-march=native` picks the instructions.
//
//   probe peak              multiplications and additions a second, on one core
//   probe bandwidth BYTES   bytes a second, when all cores read a block of that size

#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>
#include <vector>

#if defined(__AVX512F__)
#include <immintrin.h>
constexpr int VECTOR_BYTES = 64;
#elif defined(__AVX__)
constexpr int VECTOR_BYTES = 32;
#else
constexpr int VECTOR_BYTES = 16;
#endif

using Floats = float __attribute__((vector_size(VECTOR_BYTES)));
using Words = uint64_t __attribute__((vector_size(VECTOR_BYTES)));

// Keep the compiler from working the loops out ahead, or dropping them.
volatile float unknown = 0.5f;
volatile uint64_t sink;

template <class Work> double seconds(Work work) {
  auto started = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

// `step` adds `terms` products to each lane. It runs about as long as the matmul, and so at the same clock.
template <class Step> double operations_a_second(int terms, Step step) {
  // Enough independent sums to hide the latency of each.
  constexpr int SUMS = VECTOR_BYTES == 64 ? 24 : 12;
  constexpr long ROUNDS = 1'000'000'000 / SUMS;
  double time = seconds([&] {
    Floats factor = Floats{} + unknown;
    Floats sums[SUMS];
#pragma GCC unroll 24
    for (Floats &sum : sums) sum = Floats{} + unknown;
    for (long round = 0; round < ROUNDS; round++) {
#pragma GCC unroll 24
      for (Floats &sum : sums) sum = step(sum, factor);
    }
#pragma GCC unroll 24
    for (Floats sum : sums) unknown = sum[0] * 0 + 0.5f;
  });
  return 2.0 * terms * (VECTOR_BYTES / sizeof(float)) * SUMS * ROUNDS / time;
}

double peak() {
  double best = operations_a_second(1, [](Floats sum, Floats factor) { return sum * factor + factor; });
#if defined(__AVX512BF16__)
  auto add_pairs = [](Floats sum, Floats pairs) { return _mm512_dpbf16_ps(sum, (__m512bh)pairs, (__m512bh)pairs); };
  best = std::max(best, operations_a_second(2, add_pairs));
#endif
  return best;
}

// Reads `count` vectors as several runs side by side, and asks for each `ahead` bytes early.
void read(const Words *words, size_t count, size_t streams, size_t ahead) {
  constexpr size_t LINE = 64 / VECTOR_BYTES;
  size_t run = count / streams;
  Words total = {};
  for (size_t at = 0; at + LINE <= run; at += LINE) {
    for (size_t stream = 0; stream < streams; stream++) {
      const Words *line = words + stream * run + at;
      if (ahead > 0) __builtin_prefetch(reinterpret_cast<const char *>(line) + ahead);
      for (size_t part = 0; part < LINE; part++) total ^= line[part];
    }
  }
  sink = total[0];
}

// The best of several ways to read.
double bandwidth(size_t bytes) {
  void *block = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#if defined(MADV_HUGEPAGE)
  madvise(block, bytes, MADV_HUGEPAGE);
#endif
  std::memset(block, 1, bytes);
  size_t cores = std::thread::hardware_concurrency();
  size_t share = bytes / VECTOR_BYTES / cores;
  constexpr int PASSES = 10;
  double best = 0;
  for (size_t streams : {1, 2, 3, 4, 6, 8}) {
    for (size_t ahead : {0, 1024}) {
      double time = seconds([&] {
        std::vector<std::jthread> threads;
        for (size_t core = 0; core < cores; core++) {
          const Words *start = static_cast<const Words *>(block) + core * share;
          threads.emplace_back([=] {
            for (int pass = 0; pass < PASSES; pass++) read(start, share, streams, ahead);
          });
        }
      });
      best = std::max(best, double(bytes) * PASSES / time);
    }
  }
  return best;
}

int main(int, char **arguments) {
  bool wants_peak = std::string(arguments[1]) == "peak";
  std::printf("%.0f\n", wants_peak ? peak() : bandwidth(std::stoull(arguments[2])));
}
