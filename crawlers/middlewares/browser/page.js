// Runs in each page before its own scripts. LONGEST is the longest timer that is waited for, in milliseconds.
(() => {
  const waiting = new Map(), later = new Map(), set = window.setTimeout, repeat = window.setInterval, clear = window.clearTimeout;
  window.setTimeout = (work, delay, ...rest) => {
    const id = set(work, delay, ...rest);
    if (delay > LONGEST) { later.set(id, delay); set(() => later.delete(id), delay); }
    else { waiting.set(id, [work, delay]); set(() => waiting.delete(id), delay); }
    return id;
  };
  // Intervals and long timers are waited for only on a page that lacks its content.
  window.setInterval = (work, delay, ...rest) => {
    const id = repeat(work, delay, ...rest);
    later.set(id, delay);
    return id;
  };
  window.clearTimeout = window.clearInterval = id => { waiting.delete(id); later.delete(id); clear(id); };
  // A timer that still runs when the page has come to rest probably sets itself again for ever, as a clock's does.
  const endless = new Set(), source = Function.prototype.toString;
  const timers = () => [...waiting.values()]
    .map(([work, delay]) => `${Number(delay)} ${typeof work == "function" ? source.call(work) : ""}`);
  const rested = () => { for (const timer of timers()) endless.add(timer); };

  // On a busy machine, Forage hears of a request late, and the page reads the response late. Only the page knows of both.
  const open = new Map(), then = Promise.prototype.then, Address = URL;
  const absolute = url => { try { return new Address(url, document.baseURI).href; } catch { return ""; } };
  const after = (owner, name, note) => owner[name] = new Proxy(owner[name], {apply(method, target, values) {
    const result = Reflect.apply(method, target, values);
    note(target, values, result);
    return result;
  }});
  const onUse = (owner, name, accessor, note) => {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    if (!property) return;
    after(property, property[accessor] ? accessor : "value", note);
    Object.defineProperty(owner, name, property);
  };
  const watch = (promise, url) => {
    const close = () => open.delete(promise);
    open.set(promise, url);
    then.call(promise, close, close);
  };
  // A response that the page never looks at, not even at its status, brings it no content.
  const answered = new Set(), read = new Set(), pathOf = url => url.split(/[?#]/)[0];
  const noteReading = (owner, names, address) => {
    for (const name of names.split(" ")) onUse(owner, name, "get", target => read.add(pathOf(address(target))));
  };
  after(window, "fetch", (_, [request], result) => {
    const url = absolute(request?.url ?? request);
    watch(result, url);
    then.call(result, () => answered.add(pathOf(url)), () => {});
  });
  // A page may give its own responses another `url`.
  const realUrl = Object.getOwnPropertyDescriptor(Response.prototype, "url").get;
  const addressOf = response => { try { return realUrl.call(response); } catch { return ""; } };
  // A response with no URL was made by the page, perhaps from a stream that never ends.
  for (const name of ["text", "json", "arrayBuffer", "blob"]) {
    after(Response.prototype, name, (response, _, result) => addressOf(response) && watch(result, addressOf(response)));
  }
  // Opening a request again ends it with no event, and a handler may send it again before `loadend`. So its state is read.
  const opened = new WeakMap(), sent = new Set();
  XMLHttpRequest.prototype.open = new Proxy(XMLHttpRequest.prototype.open, {apply(method, request, values) {
    sent.delete(request);
    opened.set(request, absolute(values[1]));
    return Reflect.apply(method, request, values);
  }});
  after(XMLHttpRequest.prototype, "send", request => {
    const url = opened.get(request) ?? "";
    sent.add(request);
    request.addEventListener("load", () => answered.add(pathOf(url)), {once: true});
  });
  noteReading(Response.prototype, "ok status statusText headers body clone text json arrayBuffer blob bytes formData",
    addressOf);
  noteReading(XMLHttpRequest.prototype, "status statusText response responseText responseXML getResponseHeader "
    + "getAllResponseHeaders", request => opened.get(request) ?? "");
  function requests() {
    for (const request of sent) if ([request.UNSENT, request.DONE].includes(request.readyState)) sent.delete(request);
    return [...open.values(), ...[...sent].map(request => opened.get(request) ?? "")];
  }

  // A stream fails here and never opens, so a page that listens for its opening may be about to listen for messages.
  // That of a development server only says when to reload.
  let hasStream = false;
  const RELOADS = /\b(vite-hmr|vite-ping|livereload)\b/, reloaders = new WeakSet();
  const hear = stream => { hasStream ||= !reloaders.has(stream); };
  for (const name of ["WebSocket", "EventSource"]) {
    const kind = window[name].prototype;
    for (const handler of ["onopen", "onmessage"]) onUse(kind, handler, "set", hear);
    after(kind, "addEventListener", (stream, [event]) => ["error", "close"].includes(event) || hear(stream));
    window[name] = new Proxy(window[name], {construct(target, values, subclass) {
      const stream = Reflect.construct(target, values, subclass);
      if (RELOADS.test(`${values[0]} ${values[1]}`)) reloaders.add(stream);
      return stream;
    }});
  }

  // A busy browser gives an observer the entries of several frames at once, and many pages read only the first.
  // So this waits until the page's observers have been told, as they are along with a new one.
  const frame = window.requestAnimationFrame.bind(window), Observer = IntersectionObserver;
  const painted = () => new Promise(done => {
    new Observer((_, observer) => { observer.disconnect(); frame(done); }).observe(document.documentElement);
    set(done, 2000);
  });
  const links = new Map(), scrolledTo = new WeakMap();
  let known = 0, longest = 0, hasMoved = false;
  const FOLDS = /\b(less|fewer|weniger|moins|menos)\b/i;
  const ELSEWHERE = ["carousel", "slider", "swiper", "slick", "splide", "filter", "facet", "comment", "review"]
    .map(name => `[class*=${name} i]:not(html, body, main)`).join() + ", aside";

  function* elements(root = document) {
    for (const element of root.querySelectorAll("*")) {
      yield element;
      if (element.shadowRoot) yield* elements(element.shadowRoot);
    }
  }
  const isLink = element => element.matches("a[href]") && typeof element.href == "string";
  const anchors = () => [...elements()].filter(isLink);
  const keep = found => { for (const link of found) if (!links.has(link.href)) links.set(link.href, link.outerHTML); };
  // A batch may be replaced by the next before it has been looked at.
  const removals = new MutationObserver(changes => {
    for (const node of new Set(changes.flatMap(change => [...change.removedNodes]))) {
      if (node instanceof Element && !node.isConnected) keep([node, ...elements(node)].filter(isLink));
    }
  });

  // Since the last call: whether there are new links, more elements than ever, and a box scrolled further than before.
  function growth() {
    const before = {known, longest, hasMoved};
    removals.observe(document, {childList: true, subtree: true});
    keep(anchors());
    let size = 0;
    for (const element of elements()) if (!element.matches("script, style, link, iframe")) size += 1;
    longest = Math.max(longest, size);
    known = links.size;
    hasMoved = false;
    return [known > before.known, longest > before.longest, before.hasMoved];
  }

  // A marker that never leaves the tall window would load more only once, so room is made above the page to go back to.
  async function scroll() {
    const root = document.documentElement, style = root.getAttribute("style");
    const boxes = [...elements()].filter(
      box => box.clientHeight && box.scrollHeight > box.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(box).overflowY));
    root.style.setProperty("padding-top", `${2 * innerHeight}px`, "important");
    for (const box of new Set([document.scrollingElement || root, ...boxes.slice(0, 5)])) {
      const go = top => { box.scrollTo({top, behavior: "instant"}); return painted(); };
      const step = Math.min(box.clientHeight, innerHeight) || innerHeight, end = box.scrollHeight - step;
      let top = scrolledTo.get(box) || 0;
      await go(0);
      for (let steps = 0; steps < 50; steps++) {
        await go(top = Math.min(top + step, end));
        keep(anchors());
        if (top >= end) break;
      }
      top = Math.max(top - step, 0);
      hasMoved ||= top > (scrolledTo.get(box) || 0);
      scrolledTo.set(box, top);
    }
    undo = undo || (() => style === null ? root.removeAttribute("style") : root.setAttribute("style", style));
  }
  let undo = null;

  // A button's text may count what is left, so the one pressed before goes first, and then one that differs in figures.
  let pressed = null;
  function press([selector, text]) {
    const words = value => value.replace(/\s+/g, "").toLowerCase();
    const letters = value => words(value).replace(/[^\p{L}]/gu, "") || words(value);
    const says = (each, form) =>
      [each.textContent, each.value, each.ariaLabel].some(label => label && form(String(label)) == form(text));
    const isElsewhere = each => Boolean(text && each.closest(ELSEWHERE));
    const usable = [...elements()].filter(each =>
      each.matches(selector) && !each.matches(":disabled, [aria-disabled=true]") && each.getClientRects().length);
    usable.sort((one, other) => isElsewhere(one) - isElsewhere(other));
    const button = !text ? usable[0]
      : usable.find(each => each == pressed && !FOLDS.test(each.textContent))
        || usable.find(each => says(each, words))
        || usable.find(each => says(each, letters) && !isElsewhere(each));
    pressed = button || pressed;
    button?.click();
    return Boolean(button);
  }

  // The page as it is shown: each open shadow root in its host's place, and the links that scrolling took away.
  function html() {
    undo?.();
    const inert = document.implementation.createHTMLDocument("");
    const shown = node => {
      if (node.shadowRoot) return [...node.shadowRoot.childNodes, ...node.querySelectorAll(":scope > script")];
      const assigned = node instanceof HTMLSlotElement ? node.assignedNodes() : [];
      return assigned.length ? assigned : node.childNodes;
    };
    const hasText = node => [...node.childNodes].some(child => child instanceof Text && child.data.trim());
    // A block in a shadow root, such as a tooltip's, would end the sentence's paragraph when the copy is parsed.
    const asSpan = node => {
      const span = inert.createElement("span");
      for (const attribute of node.attributes) span.setAttributeNode(inert.importNode(attribute));
      return span;
    };
    const copyOf = (node, sentence) => {
      const wouldEnd = sentence && /^(div|p)$/.test(node.localName) && node.getRootNode() != sentence.getRootNode();
      const copy = wouldEnd ? asSpan(node) : inert.importNode(node, node instanceof HTMLTemplateElement);
      if (!sentence && node.localName == "p" && hasText(node)) sentence = node;
      // The copy is UTF-8, and a query is sent in the encoding of the original.
      if (node instanceof HTMLAnchorElement && /\?.*[^\0-\x7f]/.test(node.getAttribute("href"))) copy.href = node.href;
      // Where scripts do not run, this text would be escaped.
      if (node.localName == "noscript") copy.innerHTML = node.textContent;
      else for (const child of shown(node)) copy.appendChild(copyOf(child, sentence));
      if (wouldEnd && copy.textContent.trim()) { copy.prepend(" "); copy.append(" "); }
      return copy;
    };
    const root = copyOf(document.documentElement), present = new Set(anchors().map(link => link.href));
    const gone = [...links].filter(([url]) => !present.has(url)).map(([, link]) => link);
    if (gone.length) root.querySelector("body")?.insertAdjacentHTML("beforeend", `<div>${gone.join("\n")}</div>`);
    return (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : "") + root.outerHTML;
  }

  const AROUND = "script, style, noscript, template, svg, nav, header:not(main *, article *), footer, aside, dialog, "
    + "[role=navigation], [role=banner], [role=contentinfo], [role=dialog]";
  const BUSY = "[aria-busy=true], progress:not([value]), [role=progressbar]:not([aria-valuenow])";
  const SPINNER = /spinner|\bspin\b|skeleton|shimmer|throbber/, LOADING = /\b(pre)?load(er|ing)\b/;
  const ADVERT = /\b(ads?|advert\w*|adslot|adsbygoogle)\b/, MEDIA = "img, picture, video, iframe";
  const HIDDEN = /(^|\s)(hidden|hide|d-none|is-hidden|invisible)(\s|$)/;
  const ENOUGH = 200, PLENTY = 1500, PICTURE = 40;

  // What the page shows outside its menus. Style sheets are not loaded, so a spinner may be one that nobody would see.
  function look() {
    let letters = 0, text = "", isBusy = false, hasSpinner = false, hasBar = false;
    const visit = (node, weight) => {
      if (node instanceof Text) {
        const words = node.data.replace(/\s+/g, " ").trim();
        letters += weight * words.length;
        if (letters < PLENTY) text += ` ${words}`;
      }
      if (!(node instanceof Element) || node.matches(AROUND)) return;
      const style = getComputedStyle(node), names = node.getAttribute("class") || "", before = letters;
      const signs = [isBusy, hasSpinner, hasBar];
      if (style.display == "none" || style.opacity == "0" || style.visibility == "hidden" || HIDDEN.test(names)) return;
      if (node.localName == "img") letters += PICTURE;
      const isMenuItem = node.matches("a[href]:not(:is(h1, h2, h3, h4, article, td) *)");
      for (const child of [...node.shadowRoot?.childNodes ?? [], ...node.childNodes]) visit(child, isMenuItem ? 0.3 : weight);
      if (letters - before >= ENOUGH) return;
      const words = `${node.localName} ${node.id} ${names}`.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
      if (ADVERT.test(words)) { [isBusy, hasSpinner, hasBar] = signs; return; }
      isBusy ||= node.matches(BUSY);
      // A lazy picture stays "loading", since pictures are not fetched.
      hasSpinner ||= SPINNER.test(words) || (LOADING.test(words) && !node.matches(MEDIA) && !node.querySelector(MEDIA));
      hasBar ||= node.matches("progress, [role=progressbar]") || words.includes("progress");
    };
    const mains = document.querySelectorAll("main, [role=main]");
    visit(mains.length == 1 ? mains[0] : document.body, 1);
    return {
      is_bare: letters < ENOUGH,
      is_short: letters < PLENTY,
      is_busy: isBusy || (hasSpinner && letters < PLENTY),
      has_spinner: isBusy || hasSpinner || hasBar,
      has_stream: hasStream,
      text: isBusy || letters >= PLENTY ? "" : text,
      requests: requests(),
      unread: [...answered].filter(path => !read.has(path)),
      timers: [...[...waiting.values()].map(([, delay]) => delay), ...later.values()].map(delay => delay / 1000 || 0),
    };
  }

  const state = isPatient =>
    [document.readyState == "complete", timers().some(timer => isPatient || !endless.has(timer)), requests()];
  Object.defineProperty(window, "__forage", {value: {state, look, rested, growth, scroll, press, html}});
})()
