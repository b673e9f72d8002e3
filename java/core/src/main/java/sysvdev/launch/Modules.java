package sysvdev.launch;

import java.io.File;
import java.lang.module.Configuration;
import java.lang.module.FindException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Finds the program of {@code sysvrun -m}. */
final class Modules {
  private Modules() {}

  /**
   * Loads the main class of {@code MODULE} or {@code MODULE/CLASS} for the rank with this loader.
   *
   * @throws FindException with the reason and the remedy
   */
  static Class<?> mainClass(String program, ClassLoader loader) {
    int slash = program.indexOf('/');
    String name = slash < 0 ? program : program.substring(0, slash);
    boolean isThread = loader != ClassLoader.getSystemClassLoader();
    ModuleLayer layer = isThread ? defineForRank(name, loader) : ModuleLayer.boot();
    Module module = layer.findModule(name).orElseThrow();
    String main = slash < 0
        ? module.getDescriptor().mainClass().orElse(null)
        : program.substring(slash + 1).replace('/', '.');
    if (main == null) {
      throw new FindException("the module names no main class; write -m " + name + "/CLASS");
    }
    try {
      Class<?> type = Class.forName(main, false, loader);
      if (type.getModule() == module) {
        return type;
      }
    } catch (ClassNotFoundException absent) {
      // Reported below, like a class of another module.
    }
    throw new FindException("the module has no class " + main + "; give the class's full name");
  }

  /**
   * Gives a rank that is a thread its own modules, and so its own statics. Their files are on the
   * class path, from which its loader copies classes as usual.
   */
  private static ModuleLayer defineForRank(String root, ClassLoader loader) {
    ModuleLayer boot = ModuleLayer.boot();
    if (boot.findModule(root).isPresent() || Modules.class.getModule().isNamed()) {
      throw new FindException("under -dev multicore the ranks would share the modules that"
          + " --add-modules names; leave the program's and sysvdev out of it");
    }
    String[] entries = System.getProperty("jdk.module.path", "").split(File.pathSeparator);
    Path[] path = Arrays.stream(entries).map(Path::of).toArray(Path[]::new);
    ModuleFinder finder = ModuleFinder.compose(new Library(), ModuleFinder.of(path));
    Configuration graph =
        boot.configuration().resolveAndBind(ModuleFinder.of(), finder, Set.of(root));
    ModuleLayer.Controller layer = ModuleLayer.defineModules(graph, List.of(boot), it -> loader);
    for (Module module : layer.layer().modules()) {
      layer.addReads(module, loader.getUnnamedModule());
      layer.addReads(module, Modules.class.getModule());
    }
    return layer.layer();
  }

  /** Empty modules that satisfy {@code requires}, while package mpi stays on the class path. */
  private static final class Library implements ModuleFinder {
    private final Set<ModuleReference> modules = Set.of(empty("sysvdev"), empty("mpj"));

    @Override
    public Optional<ModuleReference> find(String name) {
      return modules.stream().filter(it -> it.descriptor().name().equals(name)).findAny();
    }

    @Override
    public Set<ModuleReference> findAll() {
      return modules;
    }

    private static ModuleReference empty(String name) {
      return new ModuleReference(ModuleDescriptor.newAutomaticModule(name).build(), null) {
        @Override
        public ModuleReader open() {
          throw new UnsupportedOperationException("the module " + name + " has no content");
        }
      };
    }
  }
}
