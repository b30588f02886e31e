package dev.cuvee.controller.simulation;

import java.nio.file.Path;

/** One table: its files, what its readers may see, and the users who work on it. */
final class Table {
  final String name;
  final Shelf shelf;
  final Model model;
  final TableJudge judge;
  final Loader loader;
  final InputFolder inputFolder;
  final Operator operator;
  final Purger purger;
  final Compactor compactor;

  Table(Simulation simulation, String name, Path scratch) {
    this.name = name;
    World world = simulation.world;
    shelf = new Shelf(world, scratch);
    model = new Model(world);
    judge = new TableJudge(world, name, shelf, model);
    loader = new Loader(simulation, this);
    inputFolder = new InputFolder(world, this);
    operator = new Operator(world, this);
    purger = new Purger(world, this);
    compactor = new Compactor(world, this);
  }

  /** Lets the users see which of their tasks have ended. */
  void watchTasks(Node node) {
    purger.watch(node);
    compactor.watch(node);
  }

  @Override
  public String toString() {
    return name;
  }
}
