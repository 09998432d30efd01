"""PHP's names, types and members."""

import pytest

from calls import check_calls
from codedossier.languages.php.composer import read_manifest
from codedossier.languages.php.runners import RUNNERS
from codedossier.languages.runner import Folder
from codedossier.languages.runner import TestFile as File
from codedossier.syntax.extract import outline


def test_names_and_members(shared_project):
    check_calls(
        shared_project,
        r"""
        #- Tax.php
        <?php
        namespace Shop\Tax;
        function rate() {}
        class Band { const LOW = 1; function __construct() {} static function of(): static {} function applyTo() {} }
        class Other { function applyTo() {} function log() {} function onlyHere() {} function __invoke() {} }
        trait Logs { function log() {} function applyTo() {} }
        trait Prints { function log() {} }
        enum Kind: int { case Low = 1; function label() {} }
        #- page.phtml
        <p><?= \SHOP\tax\RATE() ?> <?php // calls: rate
        #- Cart.php
        <?php
        namespace Shop;
        use Shop\Tax\{Band as Level, Logs, Other};
        use function Shop\Tax\rate;
        class Cart extends Level {
            use Tax\Prints, Logs { Logs::log insteadof Prints; Tax\Prints::log as show; }
            private $untyped;
            function __construct(private Level $band, Other $other) {
                parent::__construct();  // calls: Band.__construct
                parent::applyTo();  // calls: Band.applyTo
                $this->untyped = $this->undeclared = $other;  // writes: Cart.untyped
                $other();  // calls: Other.__invoke
            }
            function count($any) {
                rate(Level::LOW);  // calls: rate
                level::OF()->APPLYTO();  // calls: Band.of, Band.applyTo
                Cart::of()->count(1);  // calls: Band.of, Cart.count
                $this->band?->applyTo();  // calls: Band.applyTo
                $this->untyped->applyTo();  // calls: Other.applyTo
                $this->undeclared->applyTo();  // calls: Other.applyTo
                $this->log();  // calls: Logs.log
                $this->show();  // calls: Prints.log
                Tax\Kind::from(1)->label();  // calls: Kind.label
                $cart = new static($any);  // calls: Cart.__construct
                $later = fn() => $cart->count(1);  // calls: Cart.count
                usort($any, [$this, 'count']);  // passes: Cart.count
                $this->count(...);  // passes: Cart.count
                count($any);  // external: count
                $any->applyTo();  // ambiguous: applyTo
                $any->onlyHere();  // calls: Other.onlyHere
                foreach ($any as $cart) { $cart->log(); }  // calls:
                $any instanceof Level && $any->applyTo();  // calls: Band.applyTo
                if (!$any instanceof Other) { return; }
                $any->applyTo();  // calls: Other.applyTo
            }
        }
        """,
    )


def test_doc_comments(shared_project):
    check_calls(
        shared_project,
        r"""
        #- a.php
        <?php
        class A { function run() {} }
        class B { function run() {} }
        /** @template T */
        class Box { /** @return T */ function open() {} /** @param callable(T): void $f */ function each($f) {} }
        /**
         * @extends Box<B>
         * @property-read A $magic
         * @method static B make(int $size)
         */
        class Crate extends Box implements IteratorAggregate {
            /** @var array<string, list<A>> By name. */
            private array $rows;
            private array $added = [];
            /** @return \Generator<int, B> */
            function getIterator() {}
            /**
             * @param A[]|null $many (or none)
             * @param array{A, B} $pair
             */
            function go(?array $many, $pair, $any) {
                $many[0]->run();  // calls: A.run
                [, $second] = $pair;
                $second->run();  // calls: B.run
                foreach ($this->rows['a'] as $key => $row) { $row->run(); }  // calls: A.run
                foreach ($this as $item) { $item->run(); }  // calls: B.run
                $this->added[] = new B;
                end($this->added)->run();  // calls: B.run
                array_map(fn($each) => $each->run(), $many);  // calls: A.run
                $this->open()->run();  // calls: Box.open, B.run
                $this->each(function ($each) { $each->run(); });  // calls: Box.each, B.run
                $this->magic->run();  // calls: A.run
                self::make(1)->run();  // calls: B.run
                /** @var A $stated */
                $stated = $any[1];
                $stated->run();  // calls: A.run
            }
        }
        """,
    )


def test_composer_chooses_among_classes_of_one_name(shared_project):
    check_calls(
        shared_project,
        r"""
        #- composer.json
        {"autoload": {"psr-4": {"Shop\\": "src/"}}}
        #- src/Cart.php
        <?php namespace Shop; class Cart { static function open() {} }
        #- web/old/Cart.php
        <?php namespace Shop; class Cart { static function open() {} }
        #- web/index.php
        <?php
        Shop\Cart::open();  // calls: src/Cart.php::Cart.open
        """,
    )
    with pytest.raises(ValueError, match="autoload"):
        read_manifest('{"autoload": {"psr-4": 1}}')


def test_tests_and_their_runners():
    source = """<?php
    class CartTest { /** @test */ function adds() {} function helper() {} }
    describe('cart', function () { it('is empty', fn() => 1); });
    """
    found = [each.qualified_name for each in outline("tests/CartTest.php", source) if each.kind == "test"]
    assert found == ["CartTest.adds", "cart > is empty"]
    files = [File("tests/ATest.php", []), File("tests/BTest.php", [])]
    for manifests, commands in (
        ({"phpunit.xml": ""}, [["vendor/bin/phpunit", file.path] for file in files]),
        ({"composer.json": '{"pestphp/pest": "^3"}'}, [["vendor/bin/pest", *(file.path for file in files)]]),
    ):
        folder = Folder("", manifests.get)
        assert list(next(each for each in RUNNERS if each.recognises(folder)).some(folder, files)) == commands


def test_a_half_typed_file_keeps_its_methods():
    source = "<?php\nclass Cart {\n  function add() {\n    if ($this->has(\n  }\n\n  function total() {\n  }\n}\n"
    assert [each.qualified_name for each in outline("Cart.php", source)] == ["Cart", "Cart.add", "Cart.total"]
