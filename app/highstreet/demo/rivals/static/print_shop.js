// The price calculator: a choice narrows the lists below it, then the server is asked for the price.
(function () {
  var lists = Array.from(document.querySelectorAll("#rechner select"));
  var amount = document.getElementById("betrag");
  var latest = 0;

  function narrow() {
    var possible = RECHNER.lieferbar;
    lists.forEach(function (list, at) {
      var values = Array.from(new Set(possible.map((row) => row[at])));
      var chosen = values.includes(list.value) ? list.value : values[0];
      if (values.join() !== Array.from(list.options, (option) => option.value).join()) {
        list.replaceChildren(...values.map((value) => new Option(value)));
      }
      list.value = chosen;
      possible = possible.filter((row) => row[at] === chosen);
    });
  }

  function calculate() {
    narrow();
    var query = new URLSearchParams({ artikel: RECHNER.artikel });
    lists.forEach((list, at) => query.set(RECHNER.namen[at], list.value));
    var mine = ++latest;
    var request = new XMLHttpRequest();
    request.onload = function () {
      if (mine === latest) amount.textContent = JSON.parse(request.responseText).brutto || "auf Anfrage";
    };
    request.open("GET", "/preis.php?" + query);
    request.send();
  }

  document.getElementById("rechner").addEventListener("change", calculate);
  narrow();
})();
