package dev.cuvee.controller.api.console;

import java.util.List;
import java.util.function.Function;

/**
 * One page of a long list.
 *
 * @param number counts from 1. A request for a page past the last gets the last
 * @param total the items of all pages
 */
record Page<T>(int number, int pages, int total, List<T> items) {
  private static final int SIZE = 50;

  static <S, T> Page<T> of(List<S> all, long wanted, Function<S, T> view) {
    int pages = Math.max(1, (all.size() + SIZE - 1) / SIZE);
    int number = (int) Math.min(wanted, pages);
    List<S> shown = all.subList((number - 1) * SIZE, Math.min(all.size(), number * SIZE));
    return new Page<>(number, pages, all.size(), shown.stream().map(view).toList());
  }
}
