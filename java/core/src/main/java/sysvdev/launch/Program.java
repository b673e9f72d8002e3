package sysvdev.launch;

import java.io.File;
import java.io.IOException;
import java.lang.module.FindException;
import java.lang.module.ResolutionException;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import sysvdev.engine.Api;
import sysvdev.engine.Internals;
import sysvdev.engine.RankHandle;

/** The user's program, as one rank runs it. */
final class Program {
  /** From this version on, {@code main} need not be public or static, or take arguments. */
  private static final int FLEXIBLE_MAIN_VERSION = 25;

  private static final String MODULE = "--module=";

  private final String[] words;
  private final RankHandle rankHandle;
  private boolean hasLeadingArguments = true;

  /**
   * The words are a class's name, a jar's absolute path or {@code --module=MODULE[/CLASS]}, and
   * then the user's arguments.
   */
  Program(String[] words, RankHandle rankHandle) {
    this.words = words;
    this.rankHandle = rankHandle;
  }

  /** A program whose {@code main} gets only the user's arguments, as rank 0's has. */
  static Program repeating(String[] words, RankHandle rankHandle) {
    Program program = new Program(words, rankHandle);
    program.hasLeadingArguments = false;
    return program;
  }

  /**
   * Runs {@code main} on the calling thread. Returns false if there is none to run, which has then
   * failed the job.
   *
   * @throws InvocationTargetException around what the program threw
   */
  boolean run(ClassLoader loader) throws InvocationTargetException {
    String name = words[0];
    Api api = Api.of(loader);
    try {
      Class<?> type;
      if (name.startsWith(MODULE)) {
        name = name.substring(MODULE.length());
        type = Modules.mainClass(name, loader);
      } else {
        name = new File(name).isAbsolute() ? mainClassOf(name) : name.replace('/', '.');
        type = Class.forName(name, false, loader);
      }
      call(type, findMain(type), api);
      return true;
    } catch (InvocationTargetException e) {
      if (api.adviceOn(e) == null) {
        throw e;
      }
      rankHandle.unstartable(name + " " + api.adviceOn(e));
    } catch (ClassNotFoundException e) {
      String hint = name.endsWith(".class") ? "; leave out \".class\"" : "";
      rankHandle.unstartable("the class " + name + " is not on the class path" + hint
          + "; give its full name, and its folder or jar with -cp");
    } catch (NoSuchMethodException e) {
      rankHandle.unstartable(name + " has no method public static void main(String[] args)");
    } catch (IOException | IllegalAccessException | InstantiationException | LinkageError e) {
      String advice = api.adviceOn(e);
      rankHandle.unstartable(
          name + " " + (advice != null ? advice : "cannot be run: " + e + Internals.advice(e)));
    } catch (FindException | ResolutionException | LayerInstantiationException e) {
      rankHandle.unstartable(name + " cannot be run: " + e.getMessage());
    }
    return false;
  }

  /** Fails the rank, and prints the exception as the JVM would if nothing had caught it. */
  void fail(Throwable failure) {
    String failureFile = System.getProperty(Ranks.FAILURE_FILE);
    if (failureFile != null) {
      Ranks.save(failure, rankHandle.rank(), failureFile);
    }
    rankHandle.threw(failure);
    Thread thread = Thread.currentThread();
    thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
  }

  private String[] arguments(Api api) {
    if (api == Api.OPEN_MPI || !hasLeadingArguments) {
      return Arrays.copyOfRange(words, 1, words.length);
    }
    String[] arguments = new String[words.length + 2];
    arguments[0] = Integer.toString(rankHandle.rank());
    arguments[1] = Integer.toString(rankHandle.size());
    arguments[2] = RankHandle.DEVICE;
    System.arraycopy(words, 1, arguments, 3, words.length - 1);
    return arguments;
  }

  private void call(Class<?> type, Method main, Api api) throws InvocationTargetException,
      IllegalAccessException, InstantiationException, NoSuchMethodException {
    String[] arguments = arguments(api);
    try {
      Class.forName(type.getName(), true, type.getClassLoader());
    } catch (ClassNotFoundException | Error fromStaticInitializer) {
      throw new InvocationTargetException(fromStaticInitializer);
    }
    Constructor<?> constructor =
        Modifier.isStatic(main.getModifiers()) ? null : type.getDeclaredConstructor();
    try {
      if (main.trySetAccessible() && (constructor == null || constructor.trySetAccessible())) {
        main.invoke(constructor == null ? null : constructor.newInstance(),
            Arrays.copyOf(new Object[] {arguments}, main.getParameterCount()));
      } else {
        try {
          callUnexported(type, constructor, main, arguments);
        } catch (Throwable thrown) {
          throw new InvocationTargetException(thrown);
        }
      }
    } catch (InvocationTargetException e) {
      Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
      for (Throwable it = e.getCause(); it != null && seen.add(it); it = it.getCause()) {
        hideLauncherFrames(it);
      }
      throw e;
    }
  }

  private static Method findMain(Class<?> type) throws NoSuchMethodException {
    if (Runtime.version().feature() >= FLEXIBLE_MAIN_VERSION) {
      for (Class<?>[] parameters : new Class<?>[][] {{String[].class}, {}}) {
        for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
          for (Method method : owner.getDeclaredMethods()) {
            if (method.getName().equals("main") && !Modifier.isPrivate(method.getModifiers())
                && Arrays.equals(method.getParameterTypes(), parameters)) {
              return method;
            }
          }
        }
      }
    }
    Method main = type.getMethod("main", String[].class);
    if (!Modifier.isStatic(main.getModifiers())) {
      throw new NoSuchMethodException();
    }
    return main;
  }

  private static String mainClassOf(String jar) throws IOException {
    try (JarFile file = new JarFile(jar)) {
      Manifest manifest = file.getManifest();
      Attributes attributes = manifest == null ? new Attributes() : manifest.getMainAttributes();
      String name = attributes.getValue(Attributes.Name.MAIN_CLASS);
      if (name == null) {
        throw new IOException("its manifest has no Main-Class; use -cp and the class's name");
      }
      return name.strip().replace('/', '.');
    }
  }

  /** Ends the trace at {@code main}, as under plain {@code java}. */
  private static void hideLauncherFrames(Throwable failure) {
    StackTraceElement[] frames = failure.getStackTrace();
    int kept = frames.length;
    while (kept > 0 && !frames[kept - 1].getClassName().equals(Program.class.getName())) {
      kept--;
    }
    while (kept > 0 && (frames[kept - 1].getClassName().equals(Program.class.getName())
        || "java.base".equals(frames[kept - 1].getModuleName()))) {
      kept--;
    }
    if (kept > 0) {
      failure.setStackTrace(Arrays.copyOf(frames, kept));
    }
  }

  /** Calls {@code main} through JNI as {@code java} does, which needs no package to be opened. */
  private static native void callUnexported(
      Class<?> type, Constructor<?> constructorOrNull, Method main, String[] arguments);
}
